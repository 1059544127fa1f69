#include "nn/train.h"

#include "math/threads.h"

#include <math.h>

#define RISING_SHARE 0.3
#define FIRST_RATE_SHARE (1 / 25.0)
#define LAST_RATE_SHARE (FIRST_RATE_SHARE / 1e4)

static double ease(double from, double to, double share) {
    return to + (from - to) / 2 * (cos(M_PI * share) + 1);
}

double scheduled_rate(Schedule schedule, double rate, size_t step, size_t steps) {
    if (schedule == SCHEDULE_CONSTANT) {
        return rate;
    }
    const double at = (double)step, peak = RISING_SHARE * (double)steps - 1;
    return rate * (at < peak ? ease(FIRST_RATE_SHARE, 1, at / peak)
                             : ease(1, LAST_RATE_SHARE, (at - peak) / ((double)steps - 1 - peak)));
}

void trainer_start(Trainer *trainer, Network *network, const Training *training) {
    *trainer = (Trainer){.training = training, .order = NEW(size_t, training->examples)};
    pass_start(&trainer->pass, network, smaller(training->batch_size, training->examples));
    adam_start(&trainer->adam, network->parameter_room);
    for (size_t i = 0; i < training->examples; i++) {
        trainer->order[i] = i;
    }
}

double trainer_step(Trainer *trainer, double rate, size_t *batch) {
    const Training *training = trainer->training;
    Pass *pass = &trainer->pass;
    if (trainer->position == 0 && training->random != NULL) {
        random_shuffle(training->random, trainer->order, training->examples);
    }
    const size_t *examples = trainer->order + trainer->position;
    const size_t count = smaller(training->batch_size, training->examples - trainer->position);
    trainer->position = (trainer->position + count) % training->examples;

    training->fill(training->context, examples, count, pass->input);
    pass_forward(pass, count);
    const size_t width = shape_size(network_output(pass->network));
    const Scored scored = {pass->output, pass->output_gradient, count, width, 0, width, 1};
    const double loss = training->loss(training->context, examples, &scored);
    pass_backward(pass, count);
    adam_step(&trainer->adam, pass->network->parameters, pass->gradients, rate,
              training->weight_decay);
    *batch = count;
    return loss;
}

void trainer_free(Trainer *trainer) {
    pass_free(&trainer->pass);
    adam_free(&trainer->adam);
    free(trainer->order);
}

static double train_epoch(Trainer *trainer, size_t epoch) {
    const Training *training = trainer->training;
    const size_t steps = divide_up(training->examples, training->batch_size);
    double sum = 0;
    for (size_t step = 0; step < steps; step++) {
        const double rate = scheduled_rate(training->schedule, training->rate, epoch * steps + step,
                                           training->epochs * steps);
        size_t batch = 0;
        const double loss = trainer_step(trainer, rate, &batch);
        sum += loss * (double)batch;
    }
    return sum / (double)training->examples;
}

static bool all_finite(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            return false;
        }
    }
    return true;
}

bool network_train(Network *network, const Training *training, double *history) {
    if (training->examples == 0) {
        return fail("there is nothing to train on");
    }
    Trainer trainer;
    trainer_start(&trainer, network, training);
    double loss = 0;
    for (size_t epoch = 0; epoch < training->epochs; epoch++) {
        loss = train_epoch(&trainer, epoch);
        if (history != NULL) {
            history[epoch] = loss;
        }
        if (!isfinite(loss) ||
            (training->after_epoch && !training->after_epoch(training->context, epoch, loss))) {
            break;
        }
    }
    trainer_free(&trainer);
    return (isfinite(loss) && all_finite(network->parameters, network->parameter_room) &&
            all_finite(network->statistics, network->statistic_room)) ||
           fail("the training diverged; lower --rate, or scale the features with minmax");
}
