#include "nn/convolution.h"

#include "nn/layers.h"

// With fewer channels the transforms outweigh the products saved; with fewer tiles, reading
// weights four times the size does.
enum { WINOGRAD_CHANNELS = 8, WINOGRAD_TILES = 9 };

static bool suits_winograd(const Convolution *c) {
    return c->rows == 3 && c->columns == 3 && c->stride == 1 && c->spread == 1 && !c->adds &&
           c->in_scales == NULL && smaller(c->in.channels, c->out.channels) >= WINOGRAD_CHANNELS &&
           smaller(c->out.rows, c->out.columns) >= 3 &&
           divide_up(c->out.rows, 4) * divide_up(c->out.columns, 4) >= WINOGRAD_TILES;
}

Convolution convolution_of(Shape in, Window window, size_t channels) {
    return (Convolution){.in = in,
                         .out = shape_after(in, window, channels),
                         .rows = window.rows,
                         .columns = window.columns,
                         .stride = window.stride,
                         .pad_rows = (ptrdiff_t)window.pad_rows,
                         .pad_columns = (ptrdiff_t)window.pad_columns,
                         .spread = 1,
                         .in_stride = in.channels,
                         .out_stride = channels};
}

void convolution_set_weights(Convolution *convolution, const float *weights) {
    (suits_winograd(convolution) ? winograd_set_weights : direct_set_weights)(convolution, weights);
}

void convolution_free(Convolution *convolution) {
    free(convolution->filter.memory);
    convolution->filter = (Scratch){0};
}

void convolve(const Convolving *job) {
    (suits_winograd(job->convolution) ? winograd_convolve : direct_convolve)(job);
}

void correlate(const Correlating *job) {
    (suits_winograd(job->convolution) ? winograd_correlate : direct_correlate)(job);
}

// In training the weights change at each step, so all layers pack them into the same memory.
static void convolve_once(Convolution *convolution, const float *weights, Convolving job) {
    static _Thread_local Scratch filter;
    convolution->filter = filter;
    convolution_set_weights(convolution, weights);
    filter = convolution->filter;
    job.convolution = convolution;
    convolve(&job);
}

void convolution_forward(LayerRun *run, size_t batch) {
    const Layer *layer = run->layer;
    Convolution convolution = convolution_of(layer->in, layer->window, layer->out.channels);
    convolution.biases = run->biases;
    convolution.activation = layer->activation;
    convolve_once(&convolution, run->weights,
                  (Convolving){.batch = batch, .in = run->in, .out = run->out});
}

// The input's gradient is a convolution of the output's, with the window turned half round and
// inputs and outputs exchanged.
static void convolve_backward(const LayerRun *run, const Convolution *forward, size_t batch) {
    static _Thread_local Scratch scratch;
    const size_t taps = forward->rows * forward->columns;
    const size_t inputs = forward->in.channels, outputs = forward->out.channels;
    float *turned = scratch_reserve(&scratch, taps * inputs * outputs, sizeof(float));
    for (size_t tap = 0; tap < taps; tap++) {
        matrix_transpose(run->weights + tap * inputs * outputs, inputs, outputs,
                         turned + (taps - 1 - tap) * inputs * outputs);
    }
    Convolution backward = {.in = forward->out,
                            .out = forward->in,
                            .rows = forward->rows,
                            .columns = forward->columns,
                            .stride = 1,
                            .pad_rows = (ptrdiff_t)forward->rows - 1 - forward->pad_rows,
                            .pad_columns = (ptrdiff_t)forward->columns - 1 - forward->pad_columns,
                            .spread = forward->stride,
                            .in_stride = outputs,
                            .out_stride = inputs};
    convolve_once(&backward, turned,
                  (Convolving){.batch = batch, .in = run->out_gradient, .out = run->in_gradient});
}

void convolution_backward(LayerRun *run, size_t batch) {
    const Layer *layer = run->layer;
    if (layer->activation.rectifies || run->biases != NULL) {
        kernels->array->unrectify(run->out, activation_slope(layer->activation), run->out_gradient,
                                  batch * shape_pixels(layer->out), layer->out.channels,
                                  run->bias_gradient);
    }
    const Convolution forward = convolution_of(layer->in, layer->window, layer->out.channels);
    correlate(&(Correlating){&forward, batch, run->in, run->out_gradient, run->weight_gradient});
    if (run->in_gradient != NULL) {
        convolve_backward(run, &forward, batch);
    }
}
