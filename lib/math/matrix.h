// The matrix product. A row of the result has the same bits whatever the other rows, the number
// of threads, and whether `b` was packed.
#pragma once

#include "math/kernels.h"

// Element (i, j) is values[i * row_stride + j * column_stride].
typedef struct {
    const float *values;
    size_t row_stride, column_stride;
} Matrix;

static inline Matrix matrix_of(const float *values, size_t stride) {
    return (Matrix){values, stride, 1};
}

// The transpose of a matrix whose rows are stored `stride` apart.
static inline Matrix matrix_transposed(const float *values, size_t stride) {
    return (Matrix){values, 1, stride};
}

// A right-hand matrix laid out for the kernel, for use in many products. Start from zero.
typedef struct {
    float *values;
    size_t depth, columns, capacity;
} Packed;

void packed_set(Packed *packed, Matrix b, size_t depth, size_t columns); // reuses its memory
void packed_free(Packed *packed);

typedef struct {
    bool rectifies;
    float slope; // of the negative side, in [0, 1]
} Activation;

#define LINEAR ((Activation){false, 0})
#define RELU ((Activation){true, 0})
#define LEAKY_RELU(slope) ((Activation){true, slope})

static inline float activation_slope(Activation activation) {
    return activation.rectifies ? activation.slope : 1;
}

// c = activation(a b + bias), plus the old c inside the brackets if `accumulate`.
typedef struct {
    size_t rows, depth, columns; // a is rows x depth, b is depth x columns
    Matrix a, b;
    const Packed *packed; // used in place of b, if set
    const float *bias;    // one for each column, or NULL
    Activation activation;
    bool accumulate;
    bool sparse; // `a` may be mostly zeros, which are then skipped; the result is the same
    float *c;
    size_t c_stride; // 0 stands for `columns`
} Product;

// Large products use every thread, unless called from inside a task.
void matrix_multiply(const Product *product);

// Writes the transpose of a rows x columns matrix; neither has gaps between its rows.
void matrix_transpose(const float *from, size_t rows, size_t columns, float *to);

// For callers of the kernel: the layout of a packed matrix, and a block's view of it.
size_t packed_stride(size_t columns);
size_t packed_size(size_t depth, size_t columns);
void pack_panels(Matrix b, size_t depth, size_t columns, float *panels);
void block_use_packed(Block *block, const float *values, size_t depth, size_t columns,
                      size_t first_column);
