#include "nn/layers.h"

static const struct {
    LayerStep *forward, *backward;
} steps[LAYER_KIND_COUNT] = {
    [LAYER_DENSE] = {dense_forward, dense_backward},
};

static float *new_tensor(Shape shape, size_t batch) {
    return allocate_aligned(batch * shape_size(shape), sizeof(float));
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
        tensor = run.out = new_tensor(run.layer->out, largest_batch);
        pass->output_gradient = run.out_gradient = new_tensor(run.layer->out, largest_batch);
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
        free(pass->runs[i].out);
        free(pass->runs[i].out_gradient);
    }
    free(pass->runs);
    free(pass->input);
    free(pass->gradients);
    *pass = (Pass){0};
}
