#include "math/matrix.h"

#include "math/arrays.h"
#include "math/threads.h"

#include <string.h>

enum {
    DEPTH_BLOCK = 512,          // a panel this deep stays near the first cache
    ROW_BLOCK = 16 * TILE_ROWS, // and so many rows of `a` in the second
    COLUMN_BLOCK = 128,         // packed at a time; a multiple of every panel width
    IN_PLACE_LIMIT = 6144,      // floats of `b` that are read as they lie
    CACHED_LIMIT = 64 << 10,    // floats of packed `b` that need no prefetching
    TASK_WORK = 1 << 20,        // multiply-adds that are worth a thread
    SPARSE_DEPTH = 64,
    SPARSE_ONE_IN = 4,
    SPARSE_SAMPLE = 4,
};

size_t packed_stride(size_t columns) {
    return smaller(round_up(columns, kernels->product->lanes), kernels->product->panel_width);
}

size_t packed_size(size_t depth, size_t columns) {
    return columns == 0 ? 0 : depth * round_up(columns, packed_stride(columns));
}

void block_use_packed(Block *block, const float *values, size_t depth, size_t columns,
                      size_t first_column) {
    block->b = values + first_column * depth;
    block->b_stride = packed_stride(columns);
    block->panel_stride = depth * block->b_stride;
    block->prefetch = depth * columns > CACHED_LIMIT;
}

static const float *element(Matrix matrix, size_t row, size_t column) {
    return matrix.values + row * matrix.row_stride + column * matrix.column_stride;
}

void pack_panels(Matrix b, size_t depth, size_t columns, float *panels) {
    const size_t stride = packed_stride(columns);
    for (size_t column = 0; column < columns; column += stride) {
        kernels->product->pack(element(b, 0, column), b.row_stride, b.column_stride, depth,
                               smaller(stride, columns - column), panels + column * depth, stride);
    }
}

void packed_set(Packed *packed, Matrix b, size_t depth, size_t columns) {
    const size_t size = packed_size(depth, columns);
    if (packed->values == NULL || size > packed->capacity) {
        free(packed->values);
        packed->values = allocate_aligned(size, sizeof(float));
        packed->capacity = size;
    }
    packed->depth = depth;
    packed->columns = columns;
    pack_panels(b, depth, columns, packed->values);
}

void packed_free(Packed *packed) {
    free(packed->values);
    *packed = (Packed){0};
}

void matrix_transpose(const float *from, size_t rows, size_t columns, float *to) {
    enum { SPAN = 16 }; // a cache line; rows of `to` that are far apart evict each other
    const size_t lanes = kernels->product->lanes, width = kernels->product->panel_width;
    const size_t whole = rows / lanes * lanes;
    for (size_t column = 0; column < columns; column += SPAN) {
        for (size_t row = 0; row < whole; row += width) {
            kernels->product->pack(from + row * columns + column, 1, columns,
                                   smaller(SPAN, columns - column), smaller(width, whole - row),
                                   to + column * rows + row, rows);
        }
    }
    for (size_t row = whole; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            to[column * rows + row] = from[row * columns + column];
        }
    }
}

static void use_in_place(Block *block, Matrix b) {
    block->b = b.values;
    block->b_stride = b.row_stride;
    block->panel_stride = kernels->product->panel_width;
}

// Points the block at its part of `b`, packing that first where it pays.
static void use_right(Block *block, const Product *product, size_t rows, size_t level,
                      size_t column) {
    static _Thread_local Scratch scratch;
    if (product->packed != NULL) {
        block_use_packed(block, product->packed->values, product->depth, product->columns, column);
        block->b += level * block->b_stride;
        return;
    }
    Matrix b = product->b;
    b.values = element(b, level, column);
    if (b.column_stride == 1 && block->columns % kernels->product->lanes == 0 &&
        (block->run_length * b.row_stride <= IN_PLACE_LIMIT || rows <= TILE_ROWS)) {
        use_in_place(block, b);
        return;
    }
    float *panels =
        scratch_reserve(&scratch, packed_size(block->run_length, block->columns), sizeof(float));
    pack_panels(b, block->run_length, block->columns, panels);
    block_use_packed(block, panels, block->run_length, block->columns, 0);
}

typedef struct {
    const Product *product;
    size_t c_stride;
    size_t rows, columns, column_tasks; // of each task
} Job;

static void multiply_columns(const Job *job, size_t first_row, size_t end_row, size_t column,
                             size_t columns) {
    const Product *product = job->product;
    size_t level = 0;
    do {
        Block block = {.columns = columns,
                       .runs = 1,
                       .run_length = smaller(DEPTH_BLOCK, product->depth - level),
                       .row_stride = product->a.row_stride,
                       .step = product->a.column_stride,
                       .bias = level == 0 && product->bias ? product->bias + column : NULL,
                       .start_stride = job->c_stride,
                       .c_stride = job->c_stride};
        const bool last = level + block.run_length == product->depth;
        block.slope = last ? activation_slope(product->activation) : 1;
        use_right(&block, product, end_row - first_row, level, column);
        for (size_t row = first_row; row < end_row; row += block.rows) {
            block.rows = end_row - row < ROW_BLOCK * 3 / 2 ? end_row - row : ROW_BLOCK;
            block.a = element(product->a, row, level);
            block.c = product->c + row * job->c_stride + column;
            block.start = level > 0 || product->accumulate ? block.c : NULL;
            kernels->product->multiply(&block);
        }
        level += DEPTH_BLOCK;
    } while (level < product->depth);
}

static void multiply_part(void *context, size_t index) {
    const Job *job = context;
    const size_t row = index / job->column_tasks * job->rows;
    const size_t first = index % job->column_tasks * job->columns;
    const size_t end = smaller(first + job->columns, job->product->columns);
    for (size_t column = first; column < end; column += COLUMN_BLOCK) {
        multiply_columns(job, row, smaller(row + job->rows, job->product->rows), column,
                         smaller(COLUMN_BLOCK, end - column));
    }
}

static uint32_t *index_room(size_t count) {
    static _Thread_local Scratch scratch;
    return scratch_reserve(&scratch, count, sizeof(uint32_t));
}

// Judges by the first few lines, each of `length` adjacent values.
static bool looks_sparse(const float *values, size_t lines, size_t stride, size_t length) {
    if (length < SPARSE_DEPTH) {
        return false;
    }
    size_t found = 0;
    lines = smaller(lines, SPARSE_SAMPLE);
    for (size_t i = 0; i < lines; i++) {
        found += kernels->product->find_nonzero(values + i * stride, length, index_room(length));
    }
    return found * SPARSE_ONE_IN < lines * length;
}

static void multiply_sparse_rows(const Product *product, size_t c_stride) {
    Block block = {.columns = product->columns,
                   .bias = product->bias,
                   .slope = activation_slope(product->activation)};
    if (product->packed != NULL) {
        block_use_packed(&block, product->packed->values, product->depth, product->columns, 0);
    } else {
        use_in_place(&block, product->b);
    }
    uint32_t *nonzero = index_room(product->depth);
    for (size_t row = 0; row < product->rows; row++) {
        block.a = element(product->a, row, 0);
        block.c = product->c + row * c_stride;
        const size_t count = kernels->product->find_nonzero(block.a, product->depth, nonzero);
        kernels->product->multiply_sparse(&block, nonzero, count);
    }
}

// For a transposed `a`, as in the gradient of a layer with sparse input.
static void multiply_sparse_columns(const Product *product, size_t c_stride) {
    for (size_t row = 0; row < product->rows; row++) {
        memset(product->c + row * c_stride, 0, product->columns * sizeof(float));
    }
    uint32_t *nonzero = index_room(product->rows);
    for (size_t level = 0; level < product->depth; level++) {
        const float *a = element(product->a, 0, level);
        const size_t count = kernels->product->find_nonzero(a, product->rows, nonzero);
        for (size_t i = 0; i < count; i++) {
            floats_add_scaled(product->c + nonzero[i] * c_stride, a[nonzero[i]],
                              element(product->b, level, 0), product->columns);
        }
    }
}

static bool try_sparse(const Product *product, size_t c_stride) {
    const Matrix a = product->a;
    if (product->accumulate || (product->packed == NULL && product->b.column_stride != 1)) {
        return false;
    }
    if (a.column_stride == 1 &&
        looks_sparse(a.values, product->rows, a.row_stride, product->depth)) {
        multiply_sparse_rows(product, c_stride);
        return true;
    }
    if (a.row_stride == 1 && !product->packed && !product->bias && !product->activation.rectifies &&
        looks_sparse(a.values, product->depth, a.column_stride, product->rows)) {
        multiply_sparse_columns(product, c_stride);
        return true;
    }
    return false;
}

void matrix_multiply(const Product *product) {
    const size_t rows = product->rows, columns = product->columns;
    Job job = {product, product->c_stride ? product->c_stride : columns, rows, columns, 1};
    if (rows == 0 || columns == 0 || (product->sparse && try_sparse(product, job.c_stride))) {
        return;
    }
    const size_t worth = rows * columns * product->depth / TASK_WORK;
    if (worth < 2 || threads_available() == 1) {
        multiply_part(&job, 0);
        return;
    }
    // Columns are shared out first, since tasks with the same columns each pack them.
    const size_t tasks = smaller(worth, 4 * threads_available());
    if (rows < 8 * columns) {
        job.columns = round_up(divide_up(columns, tasks), COLUMN_BLOCK / 2);
        job.column_tasks = divide_up(columns, job.columns);
    }
    job.rows = round_up(divide_up(rows, divide_up(tasks, job.column_tasks)), ROW_BLOCK / 2);
    parallel_for(divide_up(rows, job.rows) * job.column_tasks, multiply_part, &job);
}
