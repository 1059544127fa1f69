// Builds a predictor from single operations, for networks that branch and join.
#pragma once

#include "nn/predictor.h"

enum { SLOT_INPUT, SLOT_LIMIT = 8 }; // the other slots are the builder's to use and reuse

// Where a tensor lies: in a slot whose pixels are `stride` floats apart, from channel `offset` on.
typedef struct {
    size_t slot;
    Shape shape;
    size_t stride, offset;
} Place;

static inline Place place_in(size_t slot, Shape shape) {
    return (Place){slot, shape, shape.channels, 0};
}

// The four tensors of a batch norm. All NULL stands for none.
typedef struct {
    const float *scales, *shifts, *means, *variances;
} Norm;

// Only convolutions and pools take places with gaps. The last operation's `out` is the result.
typedef struct {
    LayerKind kind;
    Place in, out;
    Window window;
    const float *weights, *biases; // laid out as in a network; the biases may be NULL
    Norm norm;                     // of the result, or of the input of a LAYER_BATCH_NORM
    Activation activation;

    Norm in_norm; // the rest is for convolutions: this and a ReLU come first,
    bool adds;    // what `out` held is added before the activation,
    bool pools;   // and a 2 x 2 max pool comes last
} Operation;

Predictor *predictor_begin(Shape input);
void predictor_add(Predictor *predictor, const Operation *operation); // copies what it needs
