// Seeded training runs, for comparison with PyTorch by tests/reference/networks.py.
//     network-case setup NAME    the first weights and the data, as MessagePack
//     network-case run NAME      what ten steps from there give
//     network-case valley LOSS...
#include "../unit/tensors.h"

#include "nn/classic.h"
#include "nn/predictor.h"
#include "nn/rate_test.h"
#include "nn/saved.h"
#include "stream/pack.h"

#include <stdio.h>

enum { STEPS = 10, BATCHES = 2 };

typedef struct {
    Network network;
    Training training;
    size_t positions, classes; // the output's columns, in this order
    bool soft;
    float *inputs, *targets, *shares;
    size_t *labels;
} Case;

static void fill(void *context, const size_t *examples, size_t count, float *input) {
    const Case *test = context;
    const size_t width = shape_size(test->network.input);
    memcpy(input, test->inputs + examples[0] * width, count * width * sizeof(float));
}

static double loss(void *context, const size_t *examples, const Scored *whole) {
    const Case *test = context;
    Scored places = *whole, cells = *whole;
    places.count = cells.first = test->positions;
    cells.count = test->classes;
    if (test->soft) {
        cells.weight = 0.5F;
        return loss_distance(&places, test->targets + examples[0] * places.count) +
               cells.weight * loss_shares(&cells, test->shares + examples[0] * cells.count);
    }
    return test->classes > 0 ? loss_classes(&cells, test->labels + examples[0])
                             : loss_distance(&places, test->targets + examples[0] * places.count);
}

// Rounding can put a value on the other side of a rectifier's corner or a pool's tie, which moves
// all gradients before it. With neither, they can be compared far more closely.
static Network smoothed(Network network) {
    for (Layer *layer = network.layers; layer < network.layers + network.layer_count; layer++) {
        layer->activation = LINEAR;
        layer->kind = layer->kind == LAYER_MAX_POOL ? LAYER_AVERAGE_POOL : layer->kind;
    }
    return network;
}

static Case describe(const char *name) {
    if (strstr(name, "cnn") != NULL) {
        const Network network = classic_cnn((Shape){CLASSIC_SIDE, CLASSIC_SIDE, 3}, 6);
        return (Case){strcmp(name, "cnn") == 0 ? network : smoothed(network),
                      {.batch_size = 2, .rate = 7.6e-5},
                      .classes = 6};
    }
    Case test = {{.input = FLAT(22)}, {.batch_size = 32, .rate = 1e-3}, .positions = 2};
    if (strcmp(name, "two-heads") == 0) {
        const Training training = {.batch_size = 13, .rate = 1e-2, 0.1, SCHEDULE_ONE_CYCLE};
        test = (Case){{.input = FLAT(130)}, training, 3, 21, .soft = true};
    }
    network_add_dense(&test.network, 64, LEAKY_RELU(0.01F));
    network_add_dense(&test.network, 64, LEAKY_RELU(0.01F));
    network_add_dense(&test.network, test.positions + test.classes, LINEAR);
    return test;
}

static void draw(Case *test) {
    const size_t examples = test->training.examples = BATCHES * test->training.batch_size;
    const size_t values = examples * shape_size(test->network.input);
    network_initialize(&test->network, &test_random);
    test->inputs = random_floats(values);
    test->targets = random_floats(examples * test->positions);
    test->shares = random_floats(examples * test->classes);
    test->labels = NEW(size_t, examples);
    for (size_t i = 0; i < values && test->soft; i++) {
        test->inputs[i] = test->inputs[i] > 0.8F ? test->inputs[i] : 0;
    }
    for (size_t i = 0; i < examples * test->classes; i++) {
        test->shares[i] = (test->shares[i] + 1) / (float)test->classes;
        test->labels[i / test->classes] = random_below(&test_random, test->classes);
    }
    test->training.fill = fill;
    test->training.loss = loss;
    test->training.context = test;
}

static void pack_setup(Map *map, const Case *test) {
    const size_t examples = test->training.examples;
    network_pack(map_key(map, "network"), &test->network);
    pack_floats(map_key(map, "inputs"), test->inputs, examples * shape_size(test->network.input));
    pack_floats(map_key(map, "targets"), test->targets, examples * test->positions);
    pack_floats(map_key(map, "shares"), test->shares, examples * test->classes);
    pack_array(map_key(map, "labels"), examples);
    for (size_t i = 0; i < examples; i++) {
        pack_size(map->out, test->labels[i]);
    }
}

// A tensor as its length and its dot products with two waves, which an error anywhere would move.
static void pack_sketch(Buffer *out, const float *values, size_t count) {
    double sketch[3] = {0};
    for (size_t i = 0; i < count; i++) {
        sketch[0] += (double)values[i] * values[i];
        sketch[1] += values[i] * cos((double)i);
        sketch[2] += values[i] * sin(2.5 * (double)i);
    }
    sketch[0] = sqrt(sketch[0]);
    pack_doubles(out, sketch, COUNT_OF(sketch));
}

static void pack_sketches(Buffer *out, const Network *network, const float *values) {
    Span spans[64];
    size_t count = 0;
    for (size_t i = 0; i < 2 * network->layer_count; i++) {
        const Layer *layer = &network->layers[i / 2];
        const Span choices[] = {layer->weights, layer->biases, layer->means, layer->variances};
        spans[count] = choices[i % 2 + (values == network->statistics ? 2 : 0)];
        count += spans[count].count > 0;
    }
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_sketch(out, values + spans[i].start, spans[i].count);
    }
}

static void pack_first_step(Map *map, const Case *test, const Pass *pass, size_t batch) {
    const Network *network = &test->network;
    const size_t outputs = batch * shape_size(network_output(network));
    pack_array(map_key(map, "output"), 1);
    pack_sketch(map->out, pass->output, outputs);
    pack_sketches(map_key(map, "gradients"), network, pass->gradients);
    pack_sketches(map_key(map, "statistics"), network, network->statistics);

    float *predicted = NEW(float, outputs);
    Predictor *predictor = predictor_new(network);
    predictor_run(predictor, test->inputs, batch, predicted);
    pack_array(map_key(map, "predicted"), 1);
    pack_sketch(map->out, predicted, outputs);
    predictor_free(predictor);
    free(predicted);
}

static void pack_run(Map *map, Case *test) {
    double losses[STEPS];
    Trainer trainer;
    trainer_start(&trainer, &test->network, &test->training);
    for (size_t step = 0, batch = 0; step < STEPS; step++) {
        const double rate =
            scheduled_rate(test->training.schedule, test->training.rate, step, STEPS);
        losses[step] = trainer_step(&trainer, rate, &batch);
        if (step == 0) {
            pack_first_step(map, test, &trainer.pass, batch);
        }
    }
    pack_doubles(map_key(map, "losses"), losses, STEPS);
    pack_size(map_key(map, "parameters"), network_parameter_count(&test->network));
    trainer_free(&trainer);
}

static int print_valley(char **words, size_t count) {
    double *losses = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        losses[i] = strtod(words[i], NULL);
    }
    printf("%zu\n", valley_index(losses, count));
    free(losses);
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        return 2;
    }
    if (strcmp(argv[1], "valley") == 0) {
        return print_valley(argv + 2, (size_t)argc - 2);
    }
    Case test = describe(argv[2]);
    draw(&test);
    Buffer out = {0};
    Map map = map_begin(&out);
    if (strcmp(argv[1], "setup") == 0) {
        pack_setup(&map, &test);
    } else {
        pack_run(&map, &test);
    }
    const bool written = fwrite(out.data, 1, out.size, stdout) == out.size;
    float *tensors[] = {test.inputs, test.targets, test.shares};
    free_each(tensors, COUNT_OF(tensors));
    free(test.labels);
    network_free(&test.network);
    buffer_free(&out);
    return !written;
}
