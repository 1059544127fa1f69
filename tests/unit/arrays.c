// The loops over arrays, the losses and the resizing against plain ones, for each instruction set.
#include "check.h"
#include "tensors.h"

#include "math/arrays.h"
#include "math/matrix.h"
#include "nn/adam.h"
#include "nn/loss.h"
#include "nn/resize.h"

static void check_sums(const float *a, const float *b, size_t count) {
    double sum = 0, dot = 0, squares = 0, distance = 0;
    float *blended = duplicate(a, count, sizeof(float));
    floats_blend(blended, 0.5F, -3, b, count);
    for (size_t i = 0; i < count; i++) {
        sum += a[i];
        dot += a[i] * b[i];
        squares += (a[i] - b[i]) * (a[i] - b[i]);
        distance += fabsf(a[i] - b[i]);
        CHECK_NEAR(blended[i], 0.5 * a[i] - 3.0 * b[i], 1e-6);
    }
    CHECK_NEAR(floats_sum(a, count), sum, 1e-5);
    CHECK_NEAR(floats_dot(a, b, count), dot, 1e-5);
    CHECK_NEAR(floats_squared_distance(a, b, count), squares, 1e-4);
    CHECK_NEAR(floats_absolute_distance(a, b, count), distance, 1e-4);
    const size_t largest = floats_largest(a, count);
    for (size_t i = 0; i < count; i++) {
        CHECK(i < largest ? a[i] < a[largest] : a[i] <= a[largest]);
    }
    free(blended);
}

static void check_exponentials(float *values, size_t count) {
    float *out = NEW(float, count);
    floats_blend(values, 86, 0, out, count);
    floats_exp(values, out, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        CHECK_NEAR(out[i] / exp((double)values[i]), 1, 3e-7);
        values[i] = values[i] / 8 - 1000;
        sum += exp(values[i] + 1000.0);
    }
    CHECK_NEAR(floats_softmax(values, out, count), log(sum) - 1000, 1e-4);
    for (size_t i = 0; i < count; i++) {
        CHECK_NEAR(out[i], exp(values[i] + 1000.0) / sum, 1e-6);
    }
    free(out);
}

static void check_extremes(void) {
    float values[] = {-INFINITY, -88, 0, NAN};
    floats_exp(values, values, COUNT_OF(values));
    CHECK(values[0] == 0 && values[1] == 0 && values[2] == 1 && isnan(values[3]));
}

static void check_transpose(size_t rows, size_t columns) {
    float *from = random_floats(rows * columns), *to = NEW(float, rows *columns);
    matrix_transpose(from, rows, columns, to);
    for (size_t i = 0; i < rows * columns; i++) {
        CHECK(to[i % columns * rows + i / columns] == from[i]);
    }
    free(from);
    free(to);
}

static void check_adam(void) {
    enum { COUNT = 19 };
    float *parameters = random_floats(COUNT), *gradients = random_floats(COUNT);
    float *before = duplicate(parameters, COUNT, sizeof(float));
    Adam adam;
    adam_start(&adam, COUNT);
    adam_step(&adam, parameters, gradients, 0.01, 2);
    for (size_t i = 0; i < COUNT; i++) { // the first step is the rate, against the gradient
        CHECK_NEAR(parameters[i], before[i] * 0.98 - copysign(0.01, gradients[i]), 1e-6);
        gradients[i] = i % 2 == 0 ? 0 : 1e-21F;
    }
    bool denormal = false;
    for (size_t step = 0; step < 1200; step++) {
        adam_step(&adam, parameters, gradients, 0.01, 0);
        for (size_t i = 0; i < COUNT; i++) {
            denormal |= fpclassify(adam.means[i]) == FP_SUBNORMAL;
        }
    }
    CHECK(!denormal);
    adam_free(&adam);
    float *all[] = {parameters, gradients, before};
    free_each(all, COUNT_OF(all));
}

enum { ROWS = 3, STRIDE = 7, FIRST = 2, WIDTH = 3 };

// In each, the second row asks for nothing.
static double some_loss(size_t kind, const Scored *scored) {
    static const float places[ROWS * WIDTH] = {1, 2, 3, NAN, 0, 0, -1, 0, 0.5F};
    static const float shares[ROWS * WIDTH] = {0.2F, 0.3F, 0.5F, 0, 0, 0, 0, 2, 0};
    static const size_t classes[ROWS] = {2, SIZE_MAX, 0};
    return kind == 0   ? loss_distance(scored, places)
           : kind == 1 ? loss_shares(scored, shares)
                       : loss_classes(scored, classes);
}

static void check_loss_gradient(size_t kind) {
    float *output = random_floats(ROWS * STRIDE), gradient[ROWS * STRIDE] = {0},
          spare[ROWS * STRIDE];
    Scored scored = {output, gradient, ROWS, STRIDE, FIRST, WIDTH, 2};
    CHECK(some_loss(kind, &scored) > 0);
    scored.gradient = spare;
    for (size_t i = 0; i < ROWS * STRIDE; i++) {
        const float value = output[i], nudge = 0.01F;
        output[i] = value + nudge;
        const double above = some_loss(kind, &scored);
        output[i] = value - nudge;
        const double slope = (above - some_loss(kind, &scored)) / (2 * nudge);
        CHECK_NEAR(gradient[i], scored.weight * slope, 1e-3);
        CHECK(i / STRIDE != 1 || gradient[i] == 0);
        output[i] = value;
    }
    free(output);
}

// Interpolation gives a plane back exactly, level past the outermost centres.
static void check_resize(Shape from, Shape to) {
    uint8_t *pixels = NEW(uint8_t, shape_size(from));
    for (size_t i = 0; i < shape_size(from); i++) {
        const size_t pixel = i / from.channels;
        pixels[i] =
            (uint8_t)(pixel / from.columns * 7 + pixel % from.columns * 3 + i % from.channels);
    }
    float *out = NEW(float, shape_size(to));
    resize_image(pixels, from, out, to);
    const double down = (double)from.rows / (double)to.rows;
    const double across = (double)from.columns / (double)to.columns;
    for (size_t i = 0; i < shape_size(to); i++) {
        const size_t row = i / to.channels / to.columns, column = i / to.channels % to.columns;
        const double y = fmin(fmax(((double)row + 0.5) * down - 0.5, 0), (double)from.rows - 1);
        const double x =
            fmin(fmax(((double)column + 0.5) * across - 0.5, 0), (double)from.columns - 1);
        CHECK_NEAR(out[i] * 255, 7 * y + 3 * x + (double)(i % from.channels), 1e-4);
    }
    free(pixels);
    free(out);
}

int main(void) {
    for (size_t set = 0; kernels_select(set); set++) {
        for (size_t count = 1; count < 140; count++) {
            float *a = random_floats(count), *b = random_floats(count);
            check_sums(a, b, count);
            check_exponentials(a, count);
            check_transpose(count, count % 11 + 1);
            free(a);
            free(b);
        }
        check_extremes();
        check_adam();
        for (size_t kind = 0; kind < 3; kind++) {
            check_loss_gradient(kind);
        }
        check_resize((Shape){12, 6, 3}, (Shape){31, 29, 3});
        check_resize((Shape){23, 19, 1}, (Shape){4, 7, 3});
        check_resize((Shape){1, 1, 2}, (Shape){3, 2, 2});
    }
    return check_status();
}
