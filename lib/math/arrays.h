// Vectorised loops over arrays of floats, of any length and alignment.
#pragma once

#include "math/kernels.h"

static inline float floats_dot(const float *a, const float *b, size_t count) {
    return kernels->array->dot(a, b, count);
}

static inline float floats_squared_distance(const float *a, const float *b, size_t count) {
    return kernels->array->squared_distance(a, b, count);
}

// The sum of |a - b|.
static inline float floats_absolute_distance(const float *a, const float *b, size_t count) {
    return kernels->array->absolute_distance(a, b, count);
}

static inline float floats_sum(const float *values, size_t count) {
    return kernels->array->sum(values, count);
}

// The index of the first largest value; 0 if there is none.
static inline size_t floats_largest(const float *values, size_t count) {
    return kernels->array->largest(values, count);
}

// to = kept * to + scale * from
static inline void floats_blend(float *to, float kept, float scale, const float *from,
                                size_t count) {
    kernels->array->blend(to, kept, scale, from, count);
}

// to += scale * from
static inline void floats_add_scaled(float *to, float scale, const float *from, size_t count) {
    kernels->array->blend(to, 1, scale, from, count);
}

// Zero below -87; arguments above 88 count as 88. `out` may be `in`.
static inline void floats_exp(const float *in, float *out, size_t count) {
    kernels->array->exponentials(in, out, count);
}

// Returns log(sum(exp(in))). `out` may be `in`.
static inline float floats_softmax(const float *in, float *out, size_t count) {
    return kernels->array->softmax(in, out, count);
}
