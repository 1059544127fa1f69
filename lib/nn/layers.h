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
    bool pools;       // a batch norm that also does the 2 x 2 max pool after it
    float *workspace; // the layer's own, freed with the pass
};

typedef void LayerStep(LayerRun *run, size_t batch);

LayerStep dense_forward, dense_backward;
LayerStep convolution_forward, convolution_backward;
LayerStep batch_norm_forward, batch_norm_backward;
LayerStep pool_forward, pool_backward;
