#include "math/centres.h"

#include "math/arrays.h"
#include "math/threads.h"

#include <math.h>

enum { GROUP = 4 };

void centres_set(Centres *centres, Rows values) {
    // Whole vectors take the product's fast path; the padding is infinitely far from every row.
    const size_t stride = round_up(values.count, kernels->product->lanes);
    float *doubled = NEW(float, stride *values.width);
    centres->count = values.count;
    centres->stride = stride;
    centres->squares = reallocate(centres->squares, stride, sizeof(float));
    floats_add_scaled(doubled, -2, values.values, values.count * values.width);
    for (size_t i = 0; i < stride; i++) {
        centres->squares[i] = i < values.count
                                  ? floats_dot(row_at(values, i), row_at(values, i), values.width)
                                  : INFINITY;
    }
    packed_set(&centres->doubled, matrix_transposed(doubled, values.width), values.width, stride);
    free(doubled);
}

const float *centres_score(const Centres *centres, Rows rows) {
    static _Thread_local Scratch scratch;
    float *scores = scratch_reserve(&scratch, rows.count * centres->stride, sizeof(float));
    matrix_multiply(&(Product){rows.count, rows.width, centres->stride,
                               matrix_of(rows.values, rows.width), .packed = &centres->doubled,
                               .bias = centres->squares, .c = scores});
    return scores;
}

// Few rows change centre after the first rounds, and this test is vectorised where a search is not.
static bool any_below(const float *scores, size_t count, float limit) {
    int32_t below[GROUP] = {0};
    for (size_t at = 0; at < count; at += GROUP) {
        for (size_t i = 0; i < GROUP; i++) {
            below[i] |= -(scores[at + i] < limit);
        }
    }
    return (below[0] | below[1] | below[2] | below[3]) != 0;
}

static uint32_t lowest_index(const float *scores, size_t count) {
    uint32_t index = 0;
    float lowest = scores[0];
    for (uint32_t i = 1; i < count; i++) {
        index = scores[i] < lowest ? i : index;
        lowest = scores[i] < lowest ? scores[i] : lowest;
    }
    return index;
}

typedef struct {
    const Centres *centres;
    Rows rows;
    uint32_t *nearest;
} Assignment;

static void assign_block(void *context, size_t block) {
    const Assignment *job = context;
    const Rows rows = scored_block(job->rows, block);
    const size_t stride = job->centres->stride;
    const float *scores = centres_score(job->centres, rows);
    uint32_t *nearest = job->nearest + block * SCORED_ROWS;
    for (size_t row = 0; row < rows.count; row++, scores += stride) {
        if (any_below(scores, stride, scores[nearest[row]])) {
            nearest[row] = lowest_index(scores, job->centres->count);
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the tasks write to `nearest`
void centres_assign(const Centres *centres, Rows rows, uint32_t *nearest) {
    parallel_for(divide_up(rows.count, SCORED_ROWS), assign_block,
                 &(Assignment){centres, rows, nearest});
}

void centres_free(Centres *centres) {
    packed_free(&centres->doubled);
    free(centres->squares);
}
