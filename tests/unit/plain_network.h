// A network's forward pass as plain loops in double precision: the oracle for every fast path.
#pragma once

#include "nn/network.h"

#include <math.h>

typedef struct {
    const Layer *layer;
    const double *parameters, *in;
} Plain;

// One output of a convolution or a pool.
static inline double plain_window(const Plain *plain, size_t y, size_t x, size_t channel) {
    const Layer *layer = plain->layer;
    const Window window = layer->window;
    const size_t inputs = layer->in.channels, outputs = layer->out.channels;
    double result = layer->kind == LAYER_MAX_POOL ? -INFINITY : 0;
    for (size_t tap = 0; tap < window.rows * window.columns; tap++) {
        const size_t row = y * window.stride + tap / window.columns - window.pad_rows;
        const size_t column = x * window.stride + tap % window.columns - window.pad_columns;
        if (row >= layer->in.rows || column >= layer->in.columns) {
            continue;
        }
        const double *pixel = plain->in + (row * layer->in.columns + column) * inputs;
        const double *weights = plain->parameters + layer->weights.start;
        if (layer->kind == LAYER_MAX_POOL) {
            result = fmax(result, pixel[channel]);
        } else if (layer->kind == LAYER_AVERAGE_POOL) {
            result += pixel[channel] / (double)(window.rows * window.columns);
        } else {
            for (size_t i = 0; i < inputs; i++) {
                result += pixel[i] * weights[(tap * inputs + i) * outputs + channel];
            }
        }
    }
    return result;
}

static inline double plain_dense(const Plain *plain, size_t output) {
    const Layer *layer = plain->layer;
    double sum = 0;
    for (size_t i = 0; i < shape_size(layer->in); i++) {
        sum += plain->in[i] *
               plain->parameters[layer->weights.start + i * layer->out.channels + output];
    }
    return sum;
}

// With `statistics` NULL it takes the batch's own, as in training.
static inline void plain_batch_norm(const Plain *plain, const float *statistics, size_t pixels,
                                    double *out) {
    const Layer *layer = plain->layer;
    const size_t channels = layer->in.channels;
    for (size_t c = 0; c < channels; c++) {
        double mean = 0, variance = 0;
        for (size_t i = 0; i < pixels; i++) {
            mean += plain->in[i * channels + c] / (double)pixels;
        }
        for (size_t i = 0; i < pixels; i++) {
            variance += pow(plain->in[i * channels + c] - mean, 2) / (double)pixels;
        }
        mean = statistics ? statistics[layer->means.start + c] : mean;
        variance = statistics ? statistics[layer->variances.start + c] : variance;
        const double scale = plain->parameters[layer->weights.start + c] / sqrt(variance + 1e-5);
        for (size_t i = 0; i < pixels; i++) {
            out[i * channels + c] = (plain->in[i * channels + c] - mean) * scale;
        }
    }
}

static inline double *plain_layer(Plain plain, const float *statistics, size_t batch) {
    const Layer *layer = plain.layer;
    const Shape shape = layer->out;
    double *out = NEW(double, batch *shape_size(shape));
    if (layer->kind == LAYER_BATCH_NORM) {
        plain_batch_norm(&plain, statistics, batch * shape_pixels(shape), out);
    }
    double *value = out;
    for (size_t image = 0; image < batch; image++, plain.in += shape_size(layer->in)) {
        for (size_t i = 0; i < shape_size(shape); i++, value++) {
            const size_t pixel = i / shape.channels, channel = i % shape.channels;
            if (layer->kind == LAYER_DENSE) {
                *value = plain_dense(&plain, i);
            } else if (layer->kind != LAYER_BATCH_NORM) {
                *value =
                    plain_window(&plain, pixel / shape.columns, pixel % shape.columns, channel);
            }
            *value += layer->biases.count > 0 ? plain.parameters[layer->biases.start + channel] : 0;
            *value *= *value < 0 ? activation_slope(layer->activation) : 1;
        }
    }
    return out;
}

static inline double *widened(const float *values, size_t count) {
    double *wide = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        wide[i] = values[i];
    }
    return wide;
}

static inline double *plain_forward(const Network *network, const double *parameters,
                                    const float *statistics, const float *input, size_t batch) {
    double *tensor = widened(input, batch * shape_size(network->input));
    for (size_t i = 0; i < network->layer_count; i++) {
        double *next =
            plain_layer((Plain){&network->layers[i], parameters, tensor}, statistics, batch);
        free(tensor);
        tensor = next;
    }
    return tensor;
}
