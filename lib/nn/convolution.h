// Convolution of a batch of maps, by Winograd's method where that pays and directly elsewhere.
// The method depends on the geometry alone, so an image's result does not depend on its batch.
#pragma once

#include "math/matrix.h"
#include "math/threads.h"
#include "nn/shape.h"

typedef struct {
    Shape in, out;
    size_t rows, columns, stride;    // of the window
    ptrdiff_t pad_rows, pad_columns; // above and to the left; a negative one crops
    size_t spread;                   // the input's pixels lie this far apart, with zeros between
    size_t in_stride, out_stride;    // floats from one pixel to the next

    // What is fused in. These are set before the weights.
    const float *in_scales, *in_shifts; // if set, the input first takes these and a ReLU
    const float *biases;                // may be NULL
    bool adds;                          // what the output held joins the biases
    Activation activation;
    bool pools; // only the 2 x 2 maxima of `out` are written; not with `adds`

    Scratch filter; // the weights, packed for the method
} Convolution;

Convolution convolution_of(Shape in, Window window, size_t channels);
void convolution_set_weights(Convolution *convolution, const float *weights);
void convolution_free(Convolution *convolution);

typedef struct {
    const Convolution *convolution;
    size_t batch;
    const float *in;

    float *out;
} Convolving;

void convolve(const Convolving *job);

// For a plain convolution: the gradient of the weights, from that of the output.
typedef struct {
    const Convolution *convolution;
    size_t batch;
    const float *in, *out_gradient;
    float *weight_gradient;
} Correlating;

void correlate(const Correlating *job);

// The two methods behind the functions above.
void direct_set_weights(Convolution *convolution, const float *weights);
void direct_convolve(const Convolving *job);
void direct_correlate(const Correlating *job);
void winograd_set_weights(Convolution *convolution, const float *weights);
void winograd_convolve(const Convolving *job);
void winograd_correlate(const Correlating *job);

// Gradients are summed in this many parts at most, whatever the number of threads.
enum { GRADIENT_PARTS = 8 };
