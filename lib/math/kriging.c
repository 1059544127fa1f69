#include "math/kriging.h"

#include "base/memory.h"
#include "math/arrays.h"

#include <math.h>

enum { CHUNK = 256 };

void matern(float *distances, size_t count) {
    const float root_three = 1.7320508F;
    for (size_t start = 0; start < count; start += CHUNK) {
        const size_t size = smaller(CHUNK, count - start);
        float *values = distances + start;
        float decay[CHUNK];
        for (size_t i = 0; i < size; i++) {
            // Any further and the products of the solver would be denormal, which is slow.
            values[i] = root_three * values[i] < 16 ? root_three * values[i] : 16;
            decay[i] = -values[i];
        }
        floats_exp(decay, decay, size);
        for (size_t i = 0; i < size; i++) {
            values[i] = (1 + values[i]) * decay[i];
        }
    }
}

void kriging_solve(float *covariance, float *values, size_t count) {
    for (size_t i = 0; i < count; i++) { // Cholesky, with the forward substitution
        float *row = covariance + i * count;
        for (size_t j = 0; j < i; j++) {
            const float *above = covariance + j * count;
            row[j] = (row[j] - floats_dot(row, above, j)) / above[j];
        }
        row[i] = sqrtf(fmaxf(row[i] - floats_dot(row, row, i), 1e-3F * row[i]));
        values[i] = (values[i] - floats_dot(row, values, i)) / row[i];
    }
    for (size_t i = count; i-- > 0;) {
        const float *row = covariance + i * count;
        values[i] /= row[i];
        floats_add_scaled(values, -values[i], row, i);
    }
}
