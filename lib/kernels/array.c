// Loops over plain arrays.
#include "kernels/vector.h"

typedef enum { VALUES, PRODUCTS, SQUARED_DIFFERENCES, ABSOLUTE_DIFFERENCES } Terms;

INLINE Vector add_term(Terms terms, Vector a, Vector b, Vector sum) {
    return terms == VALUES                ? sum + a
           : terms == PRODUCTS            ? multiply_add(a, b, sum)
           : terms == SQUARED_DIFFERENCES ? multiply_add(a - b, a - b, sum)
                                          : sum + magnitude(a - b);
}

INLINE float sum_terms(Terms terms, const float *a, const float *b, size_t count) {
    Vector sums[4] = {{0}};
    for (; count >= 4 * LANES; count -= 4 * LANES) {
        UNROLLED for (size_t i = 0; i < 4; i++, a += LANES, b += LANES) {
            sums[i] = add_term(terms, load(a, LANES), load(b, LANES), sums[i]);
        }
    }
    Vector sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    EACH_VECTOR(count, sum = add_term(terms, load(a + at, lanes), load(b + at, lanes), sum));
    return lane_sum(sum);
}

static float dot(const float *a, const float *b, size_t count) {
    return sum_terms(PRODUCTS, a, b, count);
}

static float squared_distance(const float *a, const float *b, size_t count) {
    return sum_terms(SQUARED_DIFFERENCES, a, b, count);
}

static float absolute_distance(const float *a, const float *b, size_t count) {
    return sum_terms(ABSOLUTE_DIFFERENCES, a, b, count);
}

static float sum_values(const float *values, size_t count) {
    return sum_terms(VALUES, values, values, count);
}

static void blend(float *to, float kept, float scale, const float *from, size_t count) {
    EACH_VECTOR(count, {
        const Vector old = kept * load(to + at, lanes);
        store(to + at, multiply_add(splat(scale), load(from + at, lanes), old), lanes);
    });
}

// exp(x) = 2^n exp(r), with |r| <= ln(2) / 2 and exp(r) from its series. Zero below `lowest`.
INLINE Vector exponential(Vector x, float lowest) {
    const float rounder = 0x1.8p23F, ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;
    const Vector bounded = -maximum(splat(-88), -maximum(splat(lowest), x));
    const Vector shifted = multiply_add(bounded, splat((float)M_LOG2E), splat(rounder));
    const Vector n = shifted - rounder;
    const Vector r = multiply_add(n, splat(-ln2_low), multiply_add(n, splat(-ln2_high), bounded));
    const float terms[] = {1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 1.F / 2, 1, 1};
    Vector series = splat(1.F / 5040);
    UNROLLED for (size_t i = 0; i < COUNT_OF(terms); i++) {
        series = multiply_add(series, r, splat(terms[i]));
    }
    const Vector power = (Vector)((((Mask)shifted + 127) & 255) << 23);
    return choose(x < lowest, splat(0), series * power);
}

static void exponentials(const float *in, float *out, size_t count) {
    EACH_VECTOR(count, store(out + at, exponential(load(in + at, lanes), -87), lanes));
}

INLINE Vector load_logits(const float *in, size_t lanes) {
    return choose(first_lanes(lanes), load(in, lanes), splat(-INFINITY));
}

INLINE float find_top(const float *values, size_t count) {
    Vector tops = splat(-INFINITY);
    EACH_VECTOR(count, tops = maximum(tops, load_logits(values + at, lanes)));
    return lane_maximum(tops);
}

static size_t largest(const float *values, size_t count) {
    const float top = find_top(values, count);
    EACH_VECTOR(count, {
        const Mask is_top = (load(values + at, lanes) == top) & first_lanes(lanes);
        const unsigned bits = true_lanes(is_top);
        if (bits != 0) {
            return at + (size_t)__builtin_ctz(bits);
        }
    });
    return 0;
}

static float softmax(const float *in, float *out, size_t count) {
    const float top = find_top(in, count);
    Vector sums = splat(0);
    // Odds under e^-50 become zero, or the products behind them would fill with denormals.
    EACH_VECTOR(count, {
        const Vector odds = exponential(load_logits(in + at, lanes) - top, -50);
        sums += odds;
        store(out + at, odds, lanes);
    });
    const float sum = lane_sum(sums);
    EACH_VECTOR(count, store(out + at, load(out + at, lanes) * (1 / sum), lanes));
    return top + logf(sum);
}

INLINE Vector flushed(Vector vector, float least) {
    return (Vector)((Mask)vector & ~(magnitude(vector) < least));
}

// Whatever stops getting a gradient decays towards the denormals, which are many times slower.
// The flushed values are far below epsilon and move nothing.
static void adam(const AdamStep *step, const float *gradients, float *means, float *variances,
                 float *parameters, size_t count) {
    const AdamStep s = *step;
    EACH_VECTOR(count, {
        const Vector gradient = flushed(load(gradients + at, lanes), 1e-16F);
        const Vector mean = s.beta1 * load(means + at, lanes) + (1 - s.beta1) * gradient;
        const Vector variance =
            s.beta2 * load(variances + at, lanes) + (1 - s.beta2) * (gradient * gradient);
        const Vector move = mean / (square_root(variance) * s.variance_scale + s.epsilon);
        const Vector moved = load(parameters + at, lanes) * s.shrink - s.step_size * move;
        store(means + at, flushed(mean, 1e-24F), lanes);
        store(variances + at, flushed(variance, 1e-36F), lanes);
        store(parameters + at, moved, lanes);
    });
}

INLINE Vector unrectify_column(const float *out, float slope, float *gradient, size_t rows,
                               size_t stride, size_t lanes) {
    Vector sum = splat(0);
    for (size_t at = 0; at < rows * stride; at += stride) {
        Vector value = load(gradient + at, lanes);
        if (slope != 1) {
            value = choose(load(out + at, lanes) > 0, value, value * slope);
            store(gradient + at, value, lanes);
        }
        sum += value;
    }
    return sum;
}

static void unrectify(const float *out, float slope, float *gradient, size_t rows, size_t columns,
                      float *sums) {
    enum { ROWS_AT_ONCE = 8 };
    for (size_t row = 0; row < rows; row += ROWS_AT_ONCE) {
        const size_t first = row * columns, count = smaller(ROWS_AT_ONCE, rows - row);
        EACH_VECTOR(columns, {
            const Vector sum = unrectify_column(out + first + at, slope, gradient + first + at,
                                                count, columns, lanes);
            if (sums != NULL) {
                store(sums + at, row > 0 ? load(sums + at, lanes) + sum : sum, lanes);
            }
        });
    }
}

const ArrayKernels FOR_THIS_ISA(array_kernels) = {
    dot,   squared_distance, absolute_distance, sum_values, largest,
    blend, exponentials,     softmax,           adam,       unrectify};
