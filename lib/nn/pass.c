#include "math/threads.h"
#include "nn/layers.h"

static const struct {
    LayerStep *forward, *backward;
} steps[LAYER_KIND_COUNT] = {
    [LAYER_DENSE] = {dense_forward, dense_backward},
    [LAYER_CONVOLUTION] = {convolution_forward, convolution_backward},
    [LAYER_BATCH_NORM] = {batch_norm_forward, batch_norm_backward},
    [LAYER_MAX_POOL] = {pool_forward, pool_backward},
    [LAYER_AVERAGE_POOL] = {pool_forward, pool_backward},
};

static float *new_tensor(Shape shape, size_t batch) {
    return allocate_bulk(batch * shape_size(shape), sizeof(float));
}

static float *span_in(float *values, Span span) {
    return span.count > 0 ? values + span.start : NULL;
}

static LayerRun run_of(const Pass *pass, const Layer *layer) {
    const Network *network = pass->network;
    return (LayerRun){.layer = layer,
                      .weights = span_in(network->parameters, layer->weights),
                      .biases = span_in(network->parameters, layer->biases),
                      .weight_gradient = span_in(pass->gradients, layer->weights),
                      .bias_gradient = span_in(pass->gradients, layer->biases),
                      .means = span_in(network->statistics, layer->means),
                      .variances = span_in(network->statistics, layer->variances)};
}

void pass_start(Pass *pass, Network *network, size_t largest_batch) {
    *pass = (Pass){.network = network,
                   .input = new_tensor(network->input, largest_batch),
                   .gradients = allocate_aligned(network->parameter_room, sizeof(float)),
                   .runs = NEW(LayerRun, network->layer_count)};
    float *tensor = pass->input;
    for (size_t i = 0; i < network->layer_count; i++) {
        LayerRun run = run_of(pass, &network->layers[i]);
        run.in = tensor;
        run.in_gradient = pass->output_gradient;
        run.pools = run.layer->kind == LAYER_BATCH_NORM && network_halves_at(network, i + 1);
        i += run.pools;
        const Shape out = network->layers[i].out;
        tensor = run.out = new_tensor(out, largest_batch);
        // Batch norm is the last to need its input, and writing over it spares the caches.
        run.out_gradient =
            network_folds_at(network, i + 1) ? run.out : new_tensor(out, largest_batch);
        pass->output_gradient = run.out_gradient;
        pass->runs[pass->run_count++] = run;
    }
    pass->output = tensor;
}

void pass_forward(Pass *pass, size_t batch) {
    for (size_t i = 0; i < pass->run_count; i++) {
        steps[pass->runs[i].layer->kind].forward(&pass->runs[i], batch);
    }
}

void pass_backward(Pass *pass, size_t batch) {
    for (size_t i = pass->run_count; i-- > 0;) {
        steps[pass->runs[i].layer->kind].backward(&pass->runs[i], batch);
    }
}

void pass_free(Pass *pass) {
    for (size_t i = 0; i < pass->run_count; i++) {
        if (pass->runs[i].out_gradient != pass->runs[i].out) {
            free(pass->runs[i].out_gradient);
        }
        free(pass->runs[i].out);
        free(pass->runs[i].workspace);
    }
    free(pass->runs);
    free(pass->input);
    free(pass->gradients);
    *pass = (Pass){0};
}
