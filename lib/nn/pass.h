// The tensors of a forward and a backward pass in training mode, allocated once.
#pragma once

#include "nn/network.h"

typedef struct LayerRun LayerRun;

typedef struct {
    Network *network;
    float *input;           // the caller fills it
    const float *output;    // after pass_forward()
    float *output_gradient; // the caller fills it before pass_backward(), which spoils it
    float *gradients;       // after pass_backward(); laid out as the network's parameters

    LayerRun *runs;
    size_t run_count;
} Pass;

void pass_start(Pass *pass, Network *network, size_t largest_batch);
void pass_forward(Pass *pass, size_t batch); // also moves the running statistics
void pass_backward(Pass *pass, size_t batch);
void pass_free(Pass *pass);
