// Each kind of layer in training mode, as a pass runs it.
#pragma once

#include "nn/pass.h"

struct LayerRun {
    const Layer *layer;
    float *weights, *biases, *weight_gradient, *bias_gradient; // the biases may be NULL
    float *means, *variances;
    float *in, *out;
    float *in_gradient; // NULL for the first layer
    float *out_gradient;
};

typedef void LayerStep(LayerRun *run, size_t batch);

LayerStep dense_forward, dense_backward;
