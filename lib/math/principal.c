#include "math/principal.h"

#include "base/failure.h"
#include "math/arrays.h"
#include "math/centring.h"
#include "math/lapack.h"
#include "math/matrix.h"
#include "math/random.h"
#include "math/threads.h"

#include <math.h>
#include <string.h>

enum {
    EXACT_SIDE = 1024, // up to here the whole eigenproblem is solved
    FOLDED_ROWS = 4096,
    FLOAT_DEPTH = 2048, // longer sums continue in double
    SMALL_SIDE = 256,   // too small for the product to share out, so the depth is
    DEPTH_PARTS = 4,
    FIRST_TRY = 64,
    EXTRA_AXES = 16,
    ITERATIONS = 8,
};
#define NEGLIGIBLE 1e-6 // of the largest eigenvalue: the rounding of float products

typedef struct {
    Matrix matrix;
    size_t side, length;
} Wide;

typedef struct {
    Wide a;
    size_t parts;
    double *sums;
} Squaring;

static Matrix flipped(Matrix matrix) {
    return (Matrix){matrix.values, matrix.column_stride, matrix.row_stride};
}

static void square_part(void *context, size_t part) {
    const Squaring *job = context;
    const size_t side = job->a.side, share = divide_up(job->a.length, job->parts);
    const size_t end = smaller(job->a.length, (part + 1) * share);
    float *product = NEW(float, side *side);
    for (size_t at = part * share; at < end; at += FLOAT_DEPTH) {
        Matrix a = job->a.matrix;
        a.values += at * a.column_stride;
        matrix_multiply(
            &(Product){side, smaller(FLOAT_DEPTH, end - at), side, a, flipped(a), .c = product});
        doubles_add_floats(job->sums + part * side * side, 1, product, side * side);
    }
    free(product);
}

// A times its transpose.
static double *square(Wide a) {
    Squaring job = {a, a.side <= SMALL_SIDE ? DEPTH_PARTS : 1, NULL};
    const size_t size = a.side * a.side;
    job.sums = NEW(double, job.parts *size);
    parallel_for(job.parts, square_part, &job);
    for (size_t part = 1; part < job.parts; part++) {
        for (size_t i = 0; i < size; i++) {
            job.sums[i] += job.sums[part * size + i];
        }
    }
    return job.sums;
}

// Merges the held rows' mean and scatter into those of the rest.
static void fold(Sample *sample) {
    const size_t width = sample->width, count = sample->held_count;
    if (sample->scatter == NULL) {
        sample->mean = NEW(double, width);
        sample->scatter = NEW(double, width *width);
    }
    float *mean = NEW(float, width);
    const bool overflows = !isfinite(centre_rows(sample->held, count, width, mean));
    double *scatter = square((Wide){matrix_transposed(sample->held, width), width, count});
    const double share = (double)count / (double)sample->count;
    const double weight = overflows ? NAN : share * (double)(sample->count - count);
    for (size_t i = 0; i < width; i++) {
        const double step = weight * (mean[i] - sample->mean[i]);
        for (size_t j = 0; j < width; j++) {
            sample->scatter[i * width + j] +=
                scatter[i * width + j] + step * (mean[j] - sample->mean[j]);
        }
    }
    for (size_t i = 0; i < width; i++) {
        sample->mean[i] += share * (mean[i] - sample->mean[i]);
    }
    sample->held_count = 0;
    free(scatter);
    free(mean);
}

float *sample_add_row(Sample *sample) {
    if (sample->width <= EXACT_SIDE && sample->held_count == FOLDED_ROWS) {
        fold(sample);
    }
    RESERVE(sample->held, sample->held_capacity, (sample->held_count + 1) * sample->width);
    sample->count++;
    return sample->held + sample->held_count++ * sample->width;
}

void sample_free(Sample *sample) {
    free(sample->held);
    free(sample->mean);
    free(sample->scatter);
}

typedef struct {
    size_t most;
    double share, total;
    double floor; // eigenvalues below this share of the largest have no usable vector
} Wanted;

static bool check_spread(double total) {
    if (total == 0) {
        return fail("all scans have the same features, so they have no components");
    }
    return isfinite(total) || fail("the features are too large; scale them with minmax");
}

// Sets the count, the variances (as eigenvalues) and the axes (as eigenvectors).
static bool leading_vectors(double *matrix, size_t side, Wanted wanted, Components *found) {
    double *values = NEW(double, side), explained = 0;
    const bool ok = symmetric_eigen(matrix, side, values);
    const size_t most = smaller(wanted.most, side);
    found->variances = reallocate(found->variances, most, sizeof(double));
    found->axes = reallocate(found->axes, most * side, sizeof(float));
    for (found->count = 0; ok && found->count < most; found->count++) {
        const size_t index = side - 1 - found->count;
        if ((wanted.share < 1 && explained >= wanted.share * wanted.total) ||
            values[index] < wanted.floor * values[side - 1]) {
            break;
        }
        explained += found->variances[found->count] = fmax(values[index], 0);
        for (size_t i = 0; i < side; i++) {
            found->axes[found->count * side + i] = (float)matrix[index * side + i];
        }
    }
    free(values);
    return ok;
}

static bool exact_vectors(Wide a, Wanted wanted, Components *found) {
    double *matrix = square(a);
    const bool ok = leading_vectors(matrix, a.side, wanted, found);
    free(matrix);
    return ok;
}

// Re-expresses the axes, which are weights of `depth` rows, in those rows' columns.
static void combine_rows(Components *found, const float *rows, size_t depth, size_t width) {
    float *axes = NEW(float, found->count *width);
    matrix_multiply(&(Product){found->count, depth, width, matrix_of(found->axes, depth),
                               matrix_of(rows, width), .c = axes});
    free(found->axes);
    found->axes = axes;
}

static bool iterated_vectors(Wide a, Wanted wanted, Components *found) {
    const size_t count = smaller(a.side, wanted.most + wanted.most / 2 + EXTRA_AXES);
    float *basis = NEW(float, count *a.side), *image = NEW(float, count *a.length);
    Random random = random_seeded(0, 0);
    for (size_t i = 0; i < count * a.side; i++) {
        basis[i] = (float)random_normal(&random);
    }
    for (size_t round = 0; round <= ITERATIONS; round++) {
        if (round > 0) {
            matrix_multiply(&(Product){count, a.length, a.side, matrix_of(image, a.length),
                                       flipped(a.matrix), .c = basis});
        }
        orthonormalise_rows(basis, count, a.side);
        matrix_multiply(
            &(Product){count, a.side, a.length, matrix_of(basis, a.side), a.matrix, .c = image});
    }
    const bool ok =
        exact_vectors((Wide){matrix_of(image, a.length), count, a.length}, wanted, found);
    combine_rows(found, basis, count, a.side);
    free(basis);
    free(image);
    return ok;
}

// How many components a share takes is not known ahead, so the search widens until it has enough.
static bool short_side_vectors(Wide a, Wanted wanted, Components *found) {
    Wanted tried = wanted;
    tried.most = wanted.share < 1 ? smaller(wanted.most, FIRST_TRY) : wanted.most;
    while (a.side > EXACT_SIDE && tried.most < a.side / 4) {
        if (!iterated_vectors(a, tried, found)) {
            return false;
        }
        if (found->count < tried.most || tried.most == wanted.most) {
            return true;
        }
        tried.most = smaller(wanted.most, 3 * tried.most);
    }
    return exact_vectors(a, wanted, found);
}

static bool from_held_rows(Sample *sample, Wanted *wanted, Components *found) {
    const size_t count = sample->count, width = sample->width;
    wanted->total = centre_rows(sample->held, count, width, found->mean);
    if (!check_spread(wanted->total)) {
        return false;
    }
    if (count >= width) {
        return short_side_vectors((Wide){matrix_transposed(sample->held, width), width, count},
                                  *wanted, found);
    }
    wanted->floor = NEGLIGIBLE;
    if (!short_side_vectors((Wide){matrix_of(sample->held, width), count, width}, *wanted, found)) {
        return false;
    }
    combine_rows(found, sample->held, count, width);
    return true;
}

static bool from_moments(Sample *sample, Wanted *wanted, Components *found) {
    fold(sample);
    for (size_t i = 0; i < sample->width; i++) {
        found->mean[i] = (float)sample->mean[i];
        wanted->total += sample->scatter[i * sample->width + i];
    }
    return check_spread(wanted->total) &&
           leading_vectors(sample->scatter, sample->width, *wanted, found);
}

static void normalise_axis(float *axis, size_t width) {
    float largest = 0, size = 0;
    for (size_t i = 0; i < width; i++) {
        if (fabsf(axis[i]) > size) {
            size = fabsf(largest = axis[i]);
        }
    }
    floats_blend(axis, copysignf(1 / sqrtf(floats_dot(axis, axis, width)), largest), 0, axis,
                 width);
}

bool principal_components(Sample *sample, size_t most, double share, Components *components) {
    const size_t width = sample->width;
    Wanted wanted = {most, share, 0, -INFINITY};
    *components = (Components){.mean = NEW(float, width)};
    const bool folds = width <= EXACT_SIDE && sample->count >= width;
    if (!(folds ? from_moments : from_held_rows)(sample, &wanted, components)) {
        return false;
    }
    components->total_variance = wanted.total / (double)(sample->count - 1);
    for (size_t i = 0; i < components->count; i++) {
        components->variances[i] /= (double)(sample->count - 1);
        normalise_axis(components->axes + i * width, width);
    }
    return true;
}

void components_free(Components *components) {
    free(components->mean);
    free(components->axes);
    free(components->variances);
}
