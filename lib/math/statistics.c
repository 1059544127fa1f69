#include "math/statistics.h"

#include "base/memory.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count) {
    if (count > 1) {
        qsort(values, count, sizeof *values, compare_doubles);
    }
}

double sorted_quantile(const double *sorted, size_t count, double share) {
    if (count == 0) {
        return NAN;
    }
    const double rank = share * (double)(count - 1);
    const size_t below = (size_t)rank;
    const size_t above = smaller(below + 1, count - 1);
    return sorted[below] + (rank - (double)below) * (sorted[above] - sorted[below]);
}

double quantile(const double *values, size_t count, double share) {
    double *sorted = duplicate(values, count, sizeof *values);
    sort_doubles(sorted, count);
    const double result = sorted_quantile(sorted, count, share);
    free(sorted);
    return result;
}

bool all_finite(const float *values, size_t count) {
    // Only a full exponent carries into the sign bit. Without a branch the loop runs on vectors.
    uint32_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & 0x7F800000U) + 0x00800000U;
    }
    return carries >> 31 == 0;
}
