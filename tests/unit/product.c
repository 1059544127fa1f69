// The matrix product against a plain loop, at awkward sizes, for each instruction set.
#include "check.h"
#include "tensors.h"

#include "math/matrix.h"

static double element(Matrix matrix, size_t row, size_t column) {
    return matrix.values[row * matrix.row_stride + column * matrix.column_stride];
}

static void plain_product(const Product *product, float *c) {
    for (size_t i = 0; i < product->rows; i++) {
        for (size_t j = 0; j < product->columns; j++) {
            float *out = &c[i * product->c_stride + j];
            double sum = (product->accumulate ? *out : 0) + (product->bias ? product->bias[j] : 0);
            for (size_t k = 0; k < product->depth; k++) {
                sum += element(product->a, i, k) * element(product->b, k, j);
            }
            *out = (float)(sum < 0 ? sum * activation_slope(product->activation) : sum);
        }
    }
}

// Packing, skipping zeros and taking each row alone must not change a bit.
static void check_same_bits(Product product, const float *before) {
    const size_t size = product.rows * product.c_stride;
    const float *wanted = product.c;
    float *again = duplicate(before, size, sizeof(float));
    Packed packed = {0};
    packed_set(&packed, product.b, product.depth, product.columns);
    product.packed = &packed;
    product.sparse = !product.sparse;
    const size_t rows = product.rows;
    product.rows = 1;
    for (size_t row = 0; row < rows; row++, product.a.values += product.a.row_stride) {
        product.c = again + row * product.c_stride;
        matrix_multiply(&product);
    }
    CHECK(memcmp(again, wanted, size * sizeof(float)) == 0);
    packed_free(&packed);
    free(again);
}

static void check_product(size_t rows, size_t depth, size_t columns, uint64_t choices) {
    const size_t c_stride = columns + (choices & 1 ? 3 : 0);
    float *a = random_floats(rows * depth), *b = random_floats(depth * columns);
    float *bias = random_floats(columns), *before = random_floats(rows * c_stride);
    float *wanted = duplicate(before, rows * c_stride, sizeof(float));
    for (size_t i = 0; i < rows * depth && choices & 2; i++) {
        a[i] = random_below(&test_random, 10) == 0 ? a[i] : 0;
    }
    const Product product = {rows,
                             depth,
                             columns,
                             choices & 4 ? matrix_transposed(a, rows) : matrix_of(a, depth),
                             choices & 8 ? matrix_transposed(b, depth) : matrix_of(b, columns),
                             .bias = choices & 16 ? bias : NULL,
                             .activation = choices & 32 ? LEAKY_RELU(0.1F) : LINEAR,
                             .accumulate = choices & 64,
                             .sparse = choices & 128,
                             .c = duplicate(before, rows * c_stride, sizeof(float)),
                             .c_stride = c_stride};
    plain_product(&product, wanted);
    matrix_multiply(&product);
    CHECK_NEAR(relative_error(product.c, wanted, rows * c_stride), 0, 2e-5);
    check_same_bits(product, before);
    float *all[] = {a, b, bias, before, wanted, product.c};
    free_each(all, COUNT_OF(all));
}

int main(void) {
    static const size_t rows[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 50};
    static const size_t columns[] = {1, 3, 4, 8, 15, 16, 17, 33, 48, 64, 70, 131};
    static const size_t depths[] = {1, 2, 7, 22, 67};
    for (size_t set = 0; kernels_select(set); set++) {
        for (size_t i = 0; i < COUNT_OF(rows) * COUNT_OF(columns); i++) {
            check_product(rows[i % COUNT_OF(rows)], depths[i % COUNT_OF(depths)],
                          columns[i / COUNT_OF(rows)], random_bits(&test_random));
        }
        for (uint64_t choices = 0; choices < 256; choices++) {
            check_product(choices & 4 ? 65 : 3, choices & 4 ? 3 : 65, 21, choices);
        }
        check_product(5, 600, 277, 2 | 16 | 32 | 128);
        check_product(7, 1030, 19, 8 | 16 | 32 | 64);
        check_product(151, 110, 140, 1 | 4);
        check_product(1000, 100, 22, 16);
        printf("%s: %zu lanes\n", kernels->name, kernels->product->lanes);
    }
    return check_status();
}
