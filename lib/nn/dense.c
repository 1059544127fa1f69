#include "nn/layers.h"

void dense_forward(LayerRun *run, size_t batch) {
    const size_t inputs = shape_size(run->layer->in), outputs = run->layer->out.channels;
    matrix_multiply(&(Product){batch, inputs, outputs, matrix_of(run->in, inputs),
                               matrix_of(run->weights, outputs), .bias = run->biases,
                               .activation = run->layer->activation,
                               .sparse = run->in_gradient == NULL, .c = run->out});
}

void dense_backward(LayerRun *run, size_t batch) {
    const size_t inputs = shape_size(run->layer->in), outputs = run->layer->out.channels;
    const Matrix gradient = matrix_of(run->out_gradient, outputs);
    kernels->array->unrectify(run->out, activation_slope(run->layer->activation), run->out_gradient,
                              batch, outputs, run->bias_gradient);
    matrix_multiply(&(Product){inputs, batch, outputs, matrix_transposed(run->in, inputs), gradient,
                               .sparse = run->in_gradient == NULL, .c = run->weight_gradient});
    if (run->in_gradient != NULL) {
        matrix_multiply(&(Product){batch, outputs, inputs, gradient,
                                   matrix_transposed(run->weights, outputs),
                                   .c = run->in_gradient});
    }
}
