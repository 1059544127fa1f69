#include "math/centring.h"

#include "base/memory.h"
#include "math/arrays.h"

#include <math.h>

enum { UNROLL = 4 };
#define SAFE_SQUARES 1e36

void doubles_add_floats(double *restrict sums, double scale, const float *restrict values,
                        size_t count) {
    size_t at = 0;
    for (; at + UNROLL <= count; at += UNROLL) { // a fixed inner loop is vectorised at -O2
        for (size_t i = 0; i < UNROLL; i++) {
            sums[at + i] += scale * values[at + i];
        }
    }
    for (; at < count; at++) {
        sums[at] += scale * values[at];
    }
}

double centre_rows(float *rows, size_t count, size_t width, float *mean) {
    double *sums = NEW(double, width), squares = 0;
    for (size_t row = 0; row < count; row++) {
        doubles_add_floats(sums, 1, rows + row * width, width);
    }
    for (size_t column = 0; column < width; column++) {
        mean[column] = (float)(sums[column] / (double)count);
    }
    for (float *row = rows; row != rows + count * width; row += width) {
        floats_add_scaled(row, -1, mean, width);
        squares += floats_dot(row, row, width);
    }
    free(sums);
    return squares < SAFE_SQUARES ? squares : INFINITY;
}
