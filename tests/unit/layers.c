// Every layer, at awkward sizes and for each instruction set: the forward pass and the predictor
// against plain loops, and the backward pass against finite differences of those loops.
#include "check.h"
#include "plain_network.h"
#include "tensors.h"

#include "nn/pass.h"
#include "nn/predictor.h"

#define NUDGE 1e-7

typedef struct {
    Network *network;
    size_t batch, outputs;
    float *input, *pull;     // the loss is the dot product of the output and `pull`
    float *trained, *frozen; // the wanted outputs
    float *direction;
    double *slopes; // of the loss along `direction`, within each layer's weights and its biases
} Case;

static Span span_of(const Network *network, size_t index) {
    const Layer *layer = &network->layers[index / 2];
    return index % 2 == 0 ? layer->weights : layer->biases;
}

static double plain_loss(const Case *test, Span moved, double step, const float *statistics,
                         float *output) {
    const Network *network = test->network;
    double *parameters = widened(network->parameters, network->parameter_room);
    for (size_t i = moved.start; i < moved.start + moved.count; i++) {
        parameters[i] += step * test->direction[i];
    }
    double *out = plain_forward(network, parameters, statistics, test->input, test->batch);
    double loss = 0;
    for (size_t i = 0; i < test->outputs; i++) {
        loss += out[i] * test->pull[i];
        if (output != NULL) {
            output[i] = (float)out[i];
        }
    }
    free(parameters);
    free(out);
    return loss;
}

static void check_pass(const Case *test) {
    Network network = network_copy(test->network);
    Pass pass;
    pass_start(&pass, &network, test->batch);
    memcpy(pass.input, test->input, test->batch * shape_size(network.input) * sizeof(float));
    pass_forward(&pass, test->batch);
    CHECK_NEAR(relative_error(pass.output, test->trained, test->outputs), 0, 5e-5);
    memcpy(pass.output_gradient, test->pull, test->outputs * sizeof(float));
    pass_backward(&pass, test->batch);
    for (size_t index = 0; index < 2 * network.layer_count; index++) {
        const Span span = span_of(&network, index);
        double slope = 0, square = 1;
        for (size_t i = span.start; i < span.start + span.count; i++) {
            slope += (double)pass.gradients[i] * test->direction[i];
            square += (double)pass.gradients[i] * pass.gradients[i];
        }
        CHECK_NEAR(slope, test->slopes[index], 2e-4 * sqrt(square));
    }
    pass_free(&pass);
    network_free(&network);
}

static void check_predictor(const Case *test) {
    const size_t width = test->outputs / test->batch, last = test->batch - 1;
    float *all = NEW(float, test->outputs), *alone = NEW(float, width);
    Predictor *predictor = predictor_new(test->network);
    predictor_run(predictor, test->input, test->batch, all);
    CHECK_NEAR(relative_error(all, test->frozen, test->outputs), 0, 5e-5);
    predictor_run(predictor, test->input + last * shape_size(test->network->input), 1, alone);
    CHECK(memcmp(alone, all + last * width, width * sizeof(float)) == 0);
    predictor_free(predictor);
    free(all);
    free(alone);
}

static void randomize(Network *network) {
    network_initialize(network, &test_random);
    for (size_t i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        for (size_t j = 0; j < layer->means.count; j++) {
            network->parameters[layer->weights.start + j] = (float)random_normal(&test_random);
            network->parameters[layer->biases.start + j] = (float)random_normal(&test_random) / 4;
            network->statistics[layer->means.start + j] = (float)random_normal(&test_random) / 4;
            network->statistics[layer->variances.start + j] += (float)random_uniform(&test_random);
        }
    }
}

// Only one in `sparsity` of the inputs is not zero. Frees the network.
static void check_network(Network *network, size_t batch, size_t sparsity) {
    randomize(network);
    const size_t inputs = batch * shape_size(network->input);
    const size_t outputs = batch * shape_size(network_output(network));
    const Case test = {network,
                       batch,
                       outputs,
                       random_floats(inputs),
                       random_floats(outputs),
                       NEW(float, outputs),
                       NEW(float, outputs),
                       random_floats(network->parameter_room),
                       NEW(double, 2 * network->layer_count)};
    for (size_t i = 0; i < inputs; i++) {
        test.input[i] = random_below(&test_random, sparsity) == 0 ? test.input[i] : 0;
    }
    plain_loss(&test, (Span){0}, 0, network->statistics, test.frozen);
    const double loss = plain_loss(&test, (Span){0}, 0, NULL, test.trained);
    for (size_t i = 0; i < 2 * network->layer_count; i++) {
        const Span span = span_of(network, i);
        test.slopes[i] =
            span.count ? (plain_loss(&test, span, NUDGE, NULL, NULL) - loss) / NUDGE : 0;
    }
    const int failed_before = checks_failed;
    for (size_t set = 0; kernels_select(set); set++) {
        check_pass(&test);
        check_predictor(&test);
    }
    if (checks_failed > failed_before) {
        fprintf(stderr, "with %zu layers on %zu x %zu x %zu\n", network->layer_count,
                network->input.rows, network->input.columns, network->input.channels);
    }
    float *all[] = {test.input, test.pull, test.trained, test.frozen, test.direction};
    free_each(all, COUNT_OF(all));
    free(test.slopes);
    network_free(network);
}

// A first layer whose gradient shows whether the layer under test passes its own back rightly.
static Network probed(Shape shape) {
    Network network = {.input = {shape.rows, shape.columns, 2}};
    network_add_convolution(&network, shape.channels, SQUARE(1, 1, 0), false, LINEAR);
    return network;
}

static void check_dense(size_t inputs, size_t hidden, size_t batch, size_t sparsity) {
    Network network = {.input = FLAT(inputs)};
    network_add_dense(&network, hidden, LEAKY_RELU(0.01F));
    network_add_dense(&network, 19, LINEAR);
    network_add_batch_norm(&network, RELU);
    network_add_dense(&network, 3, LINEAR);
    check_network(&network, batch, sparsity);
}

static void check_convolutions(void) {
    static const struct {
        Shape in;
        Window window;
        size_t channels, batch;
    } cases[] = {
        {{7, 5, 3}, {3, 3, 1, 1, 1}, 8, 3},    {{5, 7, 9}, {1, 1, 1, 1, 1}, 17, 2},
        {{5, 7, 33}, {1, 1, 1, 0, 0}, 70, 3},  {{12, 6, 3}, {1, 6, 1, 0, 0}, 20, 4},
        {{11, 10, 3}, {7, 7, 2, 3, 3}, 5, 2},  {{9, 8, 5}, {1, 1, 2, 0, 0}, 4, 2},
        {{9, 11, 4}, {2, 3, 3, 2, 0}, 1, 1},   {{1, 1, 6}, {3, 3, 1, 1, 1}, 6, 2},
        {{45, 37, 3}, {3, 3, 1, 1, 1}, 19, 3}, {{6, 1, 5}, {3, 1, 2, 1, 1}, 7, 2},
        {{9, 10, 8}, {3, 3, 1, 1, 1}, 8, 1},   {{13, 11, 19}, {3, 3, 1, 0, 0}, 9, 2},
        {{7, 9, 9}, {3, 3, 1, 3, 2}, 17, 2},   {{9, 9, 67}, {3, 3, 1, 1, 1}, 70, 1},
        {{61, 57, 8}, {3, 3, 1, 1, 1}, 9, 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        // Among very many outputs some would round to the other side of a rectifier's corner.
        const bool small = shape_pixels(cases[i].in) < 200;
        Network network = probed(cases[i].in);
        network_add_convolution(&network, cases[i].channels, cases[i].window, i % 2 == 0,
                                small && i % 3 == 0 ? LEAKY_RELU(0.1F) : LINEAR);
        check_network(&network, cases[i].batch, 1);
    }
}

static void check_norms_and_pools(Shape shape) {
    static const Window windows[] = {{2, 2, 2, 0, 0}, {3, 3, 2, 1, 1}, {2, 3, 1, 0, 1}};
    for (size_t i = 0; i < 2 * COUNT_OF(windows); i++) {
        Network network = probed(shape);
        network_add_batch_norm(&network, i % 3 == 1 ? RELU : LEAKY_RELU(0.1F));
        (i % 2 == 0 ? network_add_max_pool : network_add_average_pool)(&network, windows[i / 2]);
        network_add_batch_norm(&network, LINEAR);
        check_network(&network, 3, 1);
    }
}

static void check_chain(size_t channels) {
    Network network = {.input = {11, 13, channels}};
    network_add_convolution(&network, 10, SQUARE(3, 1, 1), false, LINEAR);
    network_add_batch_norm(&network, LEAKY_RELU(0.1F));
    network_add_max_pool(&network, SQUARE(2, 2, 0));
    network_add_row_mean(&network);
    network_add_dense(&network, 4, LINEAR);
    check_network(&network, 2, 1);
}

int main(void) {
    check_dense(22, 64, 32, 1);
    check_dense(131, 77, 7, 20);
    check_dense(5, 9, 101, 1);
    check_convolutions();
    check_norms_and_pools((Shape){5, 7, 3});
    check_norms_and_pools((Shape){4, 6, 21});
    check_chain(3);
    check_chain(8);
    return check_status();
}
