// Times training steps and inference without any stream around them: networks [JOB]...
// Each line is a job and its seconds for one step or call.
#include "../unit/tensors.h"
#include "stopwatch.h"

#include "nn/classic.h"
#include "nn/predictor.h"
#include "nn/train.h"

#include <stdio.h>

static Network mlp(size_t inputs, size_t hidden, size_t outputs) {
    Network network = {.input = FLAT(inputs)};
    network_add_dense(&network, hidden, LEAKY_RELU(0.01F));
    network_add_dense(&network, hidden, LEAKY_RELU(0.01F));
    network_add_dense(&network, outputs, LINEAR);
    return network;
}

static Network classic_mlp(void) {
    return mlp(22, 64, 2);
}

static Network wide_mlp(void) {
    return mlp(44, 256, 400);
}

static Network cnn(void) {
    return classic_cnn((Shape){CLASSIC_SIDE, CLASSIC_SIDE, 3}, 6);
}

static const struct {
    const char *name;
    Network (*build)(void);
    size_t batch;
    bool trains;
} jobs[] = {
    {"mlp-step-32", classic_mlp, 32, true}, {"mlp-forward-512", classic_mlp, 512, false},
    {"wide-step-128", wide_mlp, 128, true}, {"wide-forward-512", wide_mlp, 512, false},
    {"cnn-step-16", cnn, 16, true},         {"cnn-forward-1", cnn, 1, false},
    {"cnn-forward-16", cnn, 16, false},
};

typedef struct {
    size_t batch, width;
    float *input, *targets, *output;
    size_t *classes;
    Trainer trainer;
    Predictor *predictor;
} Bench;

static void fill(void *context, const size_t *examples, size_t count, float *input) {
    const Bench *bench = context;
    memcpy(input, bench->input + examples[0] * bench->width, count * bench->width * sizeof(float));
}

static double loss(void *context, const size_t *examples, const Scored *scored) {
    const Bench *bench = context;
    return scored->count == 2 ? loss_distance(scored, bench->targets + 2 * examples[0])
                              : loss_classes(scored, bench->classes + examples[0]);
}

static void step(void *context) {
    size_t batch = 0;
    trainer_step(&((Bench *)context)->trainer, 1e-4, &batch);
}

static void forward(void *context) {
    const Bench *bench = context;
    predictor_run(bench->predictor, bench->input, bench->batch, bench->output);
}

static double time_job(Network network, size_t batch, bool trains) {
    network_initialize(&network, &test_random);
    const size_t width = shape_size(network.input), outputs = shape_size(network_output(&network));
    Bench bench = {batch,
                   width,
                   random_floats(batch * width),
                   random_floats(batch * 2),
                   NEW(float, batch *outputs),
                   .classes = NEW(size_t, batch)};
    for (size_t i = 0; i < batch; i++) {
        bench.classes[i] = random_below(&test_random, outputs);
    }
    const Training training = {batch, batch, .fill = fill, .loss = loss, .context = &bench};
    if (trains) {
        trainer_start(&bench.trainer, &network, &training);
    } else {
        bench.predictor = predictor_new(&network);
    }
    const double seconds = seconds_per_call(trains ? step : forward, &bench, 0.2);
    float *tensors[] = {bench.input, bench.targets, bench.output};
    free_each(tensors, COUNT_OF(tensors));
    free(bench.classes);
    trainer_free(&bench.trainer);
    predictor_free(bench.predictor);
    network_free(&network);
    return seconds;
}

int main(int argc, char **argv) {
    size_t timed = 0;
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        bool wanted = argc == 1;
        for (int j = 1; j < argc; j++) {
            wanted |= strcmp(argv[j], jobs[i].name) == 0;
        }
        if (wanted) {
            printf("%-18s %.4g\n", jobs[i].name,
                   time_job(jobs[i].build(), jobs[i].batch, jobs[i].trains));
            timed++;
        }
    }
    return timed == 0;
}
