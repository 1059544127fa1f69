// A chain of layers and its parameters. train.h trains one and predictor.h runs one.
//     Network network = {.input = FLAT(22)};
//     network_add_dense(&network, 64, LEAKY_RELU(0.01F));
//     network_add_dense(&network, 2, LINEAR);
//     network_initialize(&network, &random);
#pragma once

#include "base/buffer.h"
#include "math/matrix.h"
#include "math/random.h"
#include "nn/shape.h"

typedef enum {
    LAYER_DENSE,       // weights: inputs x outputs, the input being flattened as it lies
    LAYER_CONVOLUTION, // weights: window rows x window columns x inputs x outputs
    LAYER_BATCH_NORM,  // weights are the scales, biases the shifts
    LAYER_MAX_POOL,
    LAYER_AVERAGE_POOL,
    LAYER_KIND_COUNT,
} LayerKind;

#define BATCH_NORM_EPSILON 1e-5

typedef struct {
    size_t start, count;
} Span;

typedef struct {
    LayerKind kind;
    Shape in, out;
    Window window;
    Activation activation;
    Span weights, biases;  // in the network's parameters
    Span means, variances; // in its running statistics
} Layer;

typedef struct {
    Shape input;
    Layer *layers;
    size_t layer_count, layer_capacity;
    float *parameters, *statistics;
    size_t parameter_room, statistic_room; // each span starts on a cache line; the gaps are zero
} Network;

void network_add_dense(Network *network, size_t outputs, Activation activation);
void network_add_convolution(Network *network, size_t channels, Window window, bool biased,
                             Activation activation);
void network_add_batch_norm(Network *network, Activation activation);
void network_add_max_pool(Network *network, Window window);
void network_add_average_pool(Network *network, Window window); // padding counts as zeros
void network_add_row_mean(Network *network);                    // leaves one row

// After the last layer: allocates the parameters and draws them as PyTorch does by default.
// It may be called again, to start afresh.
void network_initialize(Network *network, Random *random);
void network_allocate(Network *network); // instead, for a caller who has the values

Shape network_output(const Network *network);
size_t network_parameter_count(const Network *network);

// Whether there is a layer at `index` that can be fused with the one before it.
bool network_folds_at(const Network *network, size_t index);  // batch norm of a linear layer
bool network_halves_at(const Network *network, size_t index); // a 2 x 2 max pool

Network network_copy(const Network *network);
void network_free(Network *network);
