#include "nn/loss.h"

#include "math/arrays.h"

#include <math.h>
#include <string.h>

typedef double (*RowLoss)(const float *output, size_t count, const void *targets, size_t row,
                          float scale, float *gradient);

static inline double mean_loss(const Scored *scored, RowLoss loss, const void *targets) {
    const float scale = scored->weight / (float)scored->rows;
    double sum = 0;
    for (size_t row = 0; row < scored->rows; row++) {
        const size_t at = row * scored->stride + scored->first;
        sum += loss(scored->output + at, scored->count, targets, row, scale, scored->gradient + at);
    }
    return sum / (double)scored->rows;
}

static double no_loss(float *gradient, size_t count) {
    memset(gradient, 0, count * sizeof *gradient);
    return 0;
}

static double row_distance(const float *output, size_t count, const void *targets, size_t row,
                           float scale, float *gradient) {
    const float *target = (const float *)targets + row * count;
    float square = 0;
    for (size_t i = 0; i < count; i++) {
        square += (output[i] - target[i]) * (output[i] - target[i]);
    }
    if (square == 0 || isnan(target[0])) {
        return no_loss(gradient, count);
    }
    const float distance = sqrtf(square);
    for (size_t i = 0; i < count; i++) {
        gradient[i] = (output[i] - target[i]) * (scale / distance);
    }
    return distance;
}

static double row_class(const float *output, size_t count, const void *targets, size_t row,
                        float scale, float *gradient) {
    const size_t class = ((const size_t *)targets)[row];
    if (class >= count) {
        return no_loss(gradient, count);
    }
    const float log_sum = floats_softmax(output, gradient, count);
    gradient[class] -= 1;
    floats_blend(gradient, scale, 0, gradient, count);
    return log_sum - output[class];
}

static double row_shares(const float *output, size_t count, const void *targets, size_t row,
                         float scale, float *gradient) {
    const float *shares = (const float *)targets + row * count;
    const float total = floats_sum(shares, count);
    const float log_sum = floats_softmax(output, gradient, count);
    floats_blend(gradient, total * scale, -scale, shares, count);
    return (double)total * log_sum - floats_dot(shares, output, count);
}

double loss_distance(const Scored *scored, const float *targets) {
    return mean_loss(scored, row_distance, targets);
}

double loss_classes(const Scored *scored, const size_t *classes) {
    return mean_loss(scored, row_class, classes);
}

double loss_shares(const Scored *scored, const float *shares) {
    return mean_loss(scored, row_shares, shares);
}
