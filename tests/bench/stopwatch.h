// Timing for the benchmarks written in C.
#pragma once

#include "math/statistics.h"

#include <time.h>

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// The median time of one call, over rounds that each last at least `round_seconds`.
static inline double seconds_per_call(void (*work)(void *), void *context, double round_seconds) {
    enum { ROUNDS = 7 };
    double times[ROUNDS];
    work(context);
    for (size_t round = 0; round < ROUNDS; round++) {
        const double start = seconds_now();
        double calls = 0, elapsed = 0;
        for (; elapsed < round_seconds; elapsed = seconds_now() - start) {
            work(context);
            calls++;
        }
        times[round] = elapsed / calls;
    }
    return quantile(times, ROUNDS, 0.5);
}
