#include "nn/network.h"

#include "math/threads.h"

#include <math.h>

enum { SPAN_ALIGNMENT = 16 };

Shape network_output(const Network *network) {
    return network->layer_count > 0 ? network->layers[network->layer_count - 1].out
                                    : network->input;
}

static Span take_span(size_t *room, size_t count) {
    const Span span = {*room, count};
    *room += round_up(count, SPAN_ALIGNMENT);
    return span;
}

static Layer *add_layer(Network *network, Layer layer, size_t weights, size_t biases) {
    layer.in = network_output(network);
    layer.weights = take_span(&network->parameter_room, weights);
    layer.biases = take_span(&network->parameter_room, biases);
    RESERVE(network->layers, network->layer_capacity, network->layer_count + 1);
    network->layers[network->layer_count] = layer;
    return &network->layers[network->layer_count++];
}

void network_add_dense(Network *network, size_t outputs, Activation activation) {
    const Layer layer = {LAYER_DENSE, .out = FLAT(outputs), .activation = activation};
    add_layer(network, layer, shape_size(network_output(network)) * outputs, outputs);
}

void network_add_convolution(Network *network, size_t channels, Window window, bool biased,
                             Activation activation) {
    const Shape in = network_output(network);
    const Layer layer = {LAYER_CONVOLUTION, .out = shape_after(in, window, channels),
                         .window = window, .activation = activation};
    add_layer(network, layer, window.rows * window.columns * in.channels * channels,
              biased ? channels : 0);
}

void network_add_batch_norm(Network *network, Activation activation) {
    const Shape in = network_output(network);
    Layer *layer =
        add_layer(network, (Layer){LAYER_BATCH_NORM, .out = in, .activation = activation},
                  in.channels, in.channels);
    layer->means = take_span(&network->statistic_room, in.channels);
    layer->variances = take_span(&network->statistic_room, in.channels);
}

static void add_pool(Network *network, LayerKind kind, Window window) {
    const Shape in = network_output(network);
    add_layer(network, (Layer){kind, .out = shape_after(in, window, in.channels), .window = window},
              0, 0);
}

void network_add_max_pool(Network *network, Window window) {
    add_pool(network, LAYER_MAX_POOL, window);
}

void network_add_average_pool(Network *network, Window window) {
    add_pool(network, LAYER_AVERAGE_POOL, window);
}

void network_add_row_mean(Network *network) {
    network_add_average_pool(network, (Window){network_output(network).rows, 1, 1, 0, 0});
}

void network_allocate(Network *network) {
    free(network->parameters);
    free(network->statistics);
    network->parameters = allocate_aligned(network->parameter_room, sizeof(float));
    network->statistics = allocate_aligned(network->statistic_room, sizeof(float));
}

static void draw(float *values, Span span, double bound, Random *random) {
    for (size_t i = 0; i < span.count; i++) {
        values[span.start + i] = (float)((2 * random_uniform(random) - 1) * bound);
    }
}

void network_initialize(Network *network, Random *random) {
    network_allocate(network);
    for (size_t i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        if (layer->kind == LAYER_BATCH_NORM) {
            for (size_t j = 0; j < layer->out.channels; j++) {
                network->parameters[layer->weights.start + j] = 1;
                network->statistics[layer->variances.start + j] = 1;
            }
        } else if (layer->weights.count > 0) {
            const double bound = sqrt((double)layer->out.channels / (double)layer->weights.count);
            draw(network->parameters, layer->weights, bound, random);
            draw(network->parameters, layer->biases, bound, random);
        }
    }
}

size_t network_parameter_count(const Network *network) {
    size_t count = 0;
    for (size_t i = 0; i < network->layer_count; i++) {
        count += network->layers[i].weights.count + network->layers[i].biases.count;
    }
    return count;
}

bool network_folds_at(const Network *network, size_t index) {
    if (index == 0 || index >= network->layer_count) {
        return false;
    }
    const Layer *before = &network->layers[index - 1];
    return network->layers[index].kind == LAYER_BATCH_NORM && !before->activation.rectifies &&
           (before->kind == LAYER_DENSE || before->kind == LAYER_CONVOLUTION);
}

bool network_halves_at(const Network *network, size_t index) {
    return index < network->layer_count && network->layers[index].kind == LAYER_MAX_POOL &&
           memcmp(&network->layers[index].window, &SQUARE(2, 2, 0), sizeof(Window)) == 0;
}

Network network_copy(const Network *network) {
    Network copy = *network;
    copy.layers = duplicate(network->layers, network->layer_count, sizeof(Layer));
    copy.layer_capacity = network->layer_count;
    copy.parameters = copy.statistics = NULL;
    network_allocate(&copy);
    memcpy(copy.parameters, network->parameters, network->parameter_room * sizeof(float));
    memcpy(copy.statistics, network->statistics, network->statistic_room * sizeof(float));
    return copy;
}

void network_free(Network *network) {
    free(network->layers);
    free(network->parameters);
    free(network->statistics);
    *network = (Network){0};
}
