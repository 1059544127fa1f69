// Applies fitted components. Fitting is in pca_fit.c, so that locate does not link LAPACK.
#include "math/arrays.h"
#include "math/matrix.h"
#include "math/threads.h"
#include "steps/transform.h"

enum { BLOCK_ROWS = 24 };

typedef struct {
    size_t width, count;
    float *mean;
    Packed axes;
} Pca;

typedef struct {
    const Pca *pca;
    const float *in;
    size_t rows;
    float *out;
} Projection;

static bool load(const Value *fitted, void **state, size_t *in_width, size_t *out_width) {
    Pca *pca = *state = NEW(Pca, 1);
    float *axes = NULL;
    const bool ok =
        get_size(fitted, "width", 1, RECORD_SIZE_LIMIT, &pca->width) &&
        get_size(fitted, "components", 1, RECORD_SIZE_LIMIT / pca->width, &pca->count) &&
        get_new_floats(fitted, "mean", &pca->mean, pca->width) &&
        get_new_floats(fitted, "axes", &axes, pca->count * pca->width);
    if (ok) {
        packed_set(&pca->axes, matrix_transposed(axes, pca->width), pca->width, pca->count);
    }
    free(axes);
    *in_width = pca->width;
    *out_width = pca->count;
    return ok;
}

static void project_block(void *context, size_t block) {
    static _Thread_local Scratch scratch;
    const Projection *job = context;
    const Pca *pca = job->pca;
    const size_t first = block * BLOCK_ROWS, rows = smaller(BLOCK_ROWS, job->rows - first);
    float *centred = scratch_reserve(&scratch, rows * pca->width, sizeof(float));
    memcpy(centred, job->in + first * pca->width, rows * pca->width * sizeof(float));
    for (size_t row = 0; row < rows; row++) {
        floats_add_scaled(centred + row * pca->width, -1, pca->mean, pca->width);
    }
    matrix_multiply(&(Product){rows, pca->width, pca->count, matrix_of(centred, pca->width),
                               .packed = &pca->axes, .c = job->out + first * pca->count});
}

// NOLINTNEXTLINE(readability-non-const-parameter): the tasks write to `out`
static void project(const void *state, const float *in, size_t rows, float *out) {
    parallel_for(divide_up(rows, BLOCK_ROWS), project_block, &(Projection){state, in, rows, out});
}

static void release(void *state) {
    Pca *pca = state;
    free(pca->mean);
    packed_free(&pca->axes);
    free(pca);
}

const TransformKind pca_transform = {"pca", FIELD_FEATURES, load, NULL, project, release};
