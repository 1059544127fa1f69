// Random tensors and their comparison, for the tests of kernels and networks.
#pragma once

#include "base/memory.h"
#include "math/random.h"

#include <math.h>
#include <string.h>

static Random test_random = {1};

// From -1 to 1, in an allocation of the exact size, so that a sanitizer sees any overrun.
static inline float *random_floats(size_t count) {
    float *values = NEW(float, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(2 * random_uniform(&test_random) - 1);
    }
    return values;
}

// The largest difference, as a share of the largest wanted value or of 1. NaN if there is one.
static inline double relative_error(const float *got, const float *wanted, size_t count) {
    double worst = 0, scale = 1;
    for (size_t i = 0; i < count; i++) {
        const double difference = fabs((double)got[i] - wanted[i]);
        worst = difference > worst || isnan(difference) ? difference : worst;
        scale = fmax(scale, fabsf(wanted[i]));
    }
    return worst / scale;
}

static inline void free_each(float **tensors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(tensors[i]);
    }
}
