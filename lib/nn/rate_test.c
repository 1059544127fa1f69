#include "nn/rate_test.h"

#include <math.h>

#define FIRST_RATE 1e-7
#define LAST_RATE 10.0
#define SMOOTHING 0.98
#define RUNAWAY 4
#define USUAL_RATE 1e-3 // Adam's own, for a curve too short to judge

enum { SKIPPED_FIRST = RATE_TEST_STEPS / 10, SKIPPED_LAST = 5 };

size_t valley_index(const double *losses, size_t count) {
    // The longest falling subsequence that ends at each loss; the first longest one is the valley.
    size_t *lengths = NEW(size_t, count);
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        lengths[i] = 1;
        for (size_t j = 0; j < i; j++) {
            lengths[i] = losses[i] < losses[j] ? larger(lengths[i], lengths[j] + 1) : lengths[i];
        }
        end = lengths[i] > lengths[end] ? i : end;
    }
    const size_t length = lengths[end], back = length - length / 3 - length / 6;
    free(lengths);
    return end > back ? end - back : 0;
}

RateTest rate_test(const Network *network, const Training *training) {
    RateTest test = {.chosen = USUAL_RATE};
    Network copy = network_copy(network);
    Trainer trainer;
    trainer_start(&trainer, &copy, training);
    double average = 0, lowest = INFINITY;
    while (test.count < RATE_TEST_STEPS && training->examples > 0) {
        const double step = (double)test.count;
        const double rate = FIRST_RATE * pow(LAST_RATE / FIRST_RATE, step / RATE_TEST_STEPS);
        size_t batch = 0;
        average += (1 - SMOOTHING) * (trainer_step(&trainer, rate, &batch) - average);
        const double loss = average / (1 - pow(SMOOTHING, step + 1));
        if (!isfinite(loss)) {
            break;
        }
        test.rates[test.count] = rate;
        test.losses[test.count++] = loss;
        progress("testing learning rates: %zu%%", test.count * 100 / RATE_TEST_STEPS);
        lowest = fmin(lowest, loss);
        if (loss > RUNAWAY * lowest) {
            break;
        }
    }
    if (test.count > SKIPPED_FIRST + SKIPPED_LAST) {
        const size_t judged = test.count - SKIPPED_FIRST - SKIPPED_LAST;
        test.chosen = test.rates[SKIPPED_FIRST + valley_index(test.losses + SKIPPED_FIRST, judged)];
    }
    trainer_free(&trainer);
    network_free(&copy);
    return test;
}
