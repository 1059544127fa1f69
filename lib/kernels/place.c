// Loops over the places of a site: how well each explains a scan, and where a belief is centred.
#include "kernels/vector.h"

enum { CLUES_PER_LOG = 8, VECTORS = 2, OVERLAP_VECTORS = 4 };

// Good to 1e-3 for positive normal numbers.
INLINE Vector rough_log(Vector value) {
    const Vector exponent = __builtin_convertvector(((Mask)value >> 23) - 127, Vector);
    const Vector m = (Vector)(((Mask)value & 0x7FFFFF) | 0x3F800000) - 1;
    return 0.693147F * exponent + m * (0.987453F + m * (-0.408407F + m * 0.114635F));
}

INLINE void fit_offsets(const Match *match, size_t first, Vector *offsets, Vector *evidence) {
    const Vector reach = splat(match->reach);
    for (const Clue *clue = match->clues; clue < match->clues + match->count; clue++) {
        UNROLLED for (size_t v = 0; v < VECTORS; v++) {
            const size_t at = clue->row + first + v * LANES;
            const Vector residual = clue->level - load_bytes(match->levels + at);
            offsets[v] += clue->sharpness * maximum(minimum(residual, reach), -reach);
            evidence[v] += load_bytes(match->evidence + at);
        }
    }
    UNROLLED for (size_t v = 0; v < VECTORS; v++) {
        offsets[v] *= match->shrink;
    }
}

// Several factors share a logarithm, which costs more than they do.
INLINE void add_misfits(const Match *match, size_t first, const Vector *offsets, Vector *misfits) {
    for (size_t start = 0; start < match->count; start += CLUES_PER_LOG) {
        const Clue *end = match->clues + smaller(match->count, start + CLUES_PER_LOG);
        Vector products[VECTORS] = {splat(1), splat(1)};
        for (const Clue *clue = match->clues + start; clue < end; clue++) {
            UNROLLED for (size_t v = 0; v < VECTORS; v++) {
                const Vector level = load_bytes(match->levels + clue->row + first + v * LANES);
                const Vector residual = clue->level - level - offsets[v];
                products[v] *= 1 + residual * residual * clue->sharpness;
            }
        }
        UNROLLED for (size_t v = 0; v < VECTORS; v++) {
            misfits[v] += rough_log(products[v]);
        }
    }
}

static void score(const Match *match, float *scores) {
    for (size_t first = 0; first < match->places; first += VECTORS * LANES) {
        Vector offsets[VECTORS] = {{0}}, evidence[VECTORS] = {{0}}, misfit[VECTORS] = {{0}};
        fit_offsets(match, first, offsets, evidence);
        add_misfits(match, first, offsets, misfit);
        UNROLLED for (size_t v = 0; v < VECTORS; v++) {
            const size_t at = first + v * LANES;
            const Vector oddness = rough_log(1 + offsets[v] * offsets[v] * match->offset_sharpness);
            const Vector total = load(match->priors + at, LANES) +
                                 match->evidence_step * evidence[v] -
                                 match->offset_weight * oddness - match->misfit_weight * misfit[v];
            store(scores + at, total, LANES);
        }
    }
}

// Whole vectors stay or go. Neighbours lie together, so few weightless points come along.
static size_t sift(const Cloud *cloud, float least, float *const kept[4], uint32_t *starts) {
    const float *const from[] = {cloud->x, cloud->y, cloud->z};
    size_t count = 0;
    EACH_VECTOR(cloud->count, {
        const Vector weights = load(cloud->weights + at, lanes);
        const Vector heavy = (Vector)((Mask)weights & (weights > least));
        if (nonzero_lanes(heavy) != 0) {
            UNROLLED for (size_t axis = 0; axis < 3; axis++) {
                store(kept[axis] + count, load(from[axis] + at, lanes), LANES);
            }
            store(kept[3] + count, heavy, LANES);
            starts[count / LANES] = (uint32_t)at;
            count += LANES;
        }
    });
    return count;
}

typedef struct {
    Vector x, y, z, weights, squared_distances;
} Points;

INLINE Points load_points(const Cloud *cloud, size_t at, size_t lanes, const float from[3]) {
    const Vector x = load(cloud->x + at, lanes) - from[0], y = load(cloud->y + at, lanes) - from[1],
                 z = load(cloud->z + at, lanes) - from[2];
    return (Points){x, y, z, load(cloud->weights + at, lanes), x * x + y * y + z * z};
}

// A step of Weiszfeld's method, softened so that it does not stick to a single point.
INLINE void pull(const Cloud *cloud, bool by_distance, float softness, float centre[3]) {
    Vector x = {0}, y = {0}, z = {0}, total = {0};
    EACH_VECTOR(cloud->count, {
        const Points points = load_points(cloud, at, lanes, centre);
        const Vector weights =
            by_distance ? points.weights / square_root(points.squared_distances + softness)
                        : points.weights;
        x += weights * points.x;
        y += weights * points.y;
        z += weights * points.z;
        total += weights;
    });
    const float scale = 1 / lane_sum(total);
    centre[0] += scale * lane_sum(x);
    centre[1] += scale * lane_sum(y);
    centre[2] += scale * lane_sum(z);
}

static float find_centre(const Cloud *cloud, size_t steps, float softness, float centre[3]) {
    centre[0] = centre[1] = centre[2] = 0;
    pull(cloud, false, 0, centre);
    for (size_t step = 0; step < steps; step++) {
        pull(cloud, true, softness, centre);
    }
    Vector distances = {0}, total = {0};
    EACH_VECTOR(cloud->count, {
        const Points points = load_points(cloud, at, lanes, centre);
        distances += points.weights * square_root(points.squared_distances);
        total += points.weights;
    });
    return lane_sum(distances) / lane_sum(total);
}

INLINE void measure_block(const Overlap *job, bool by_minima, size_t first, float *distances) {
    Vector sums[OVERLAP_VECTORS];
    UNROLLED for (size_t v = 0; v < OVERLAP_VECTORS; v++) {
        sums[v] = load(distances + first + v * LANES, LANES);
    }
    for (const DenseTerm *term = job->terms; term < job->terms + job->count; term++) {
        const Vector value = splat(term->value);
        UNROLLED for (size_t v = 0; v < OVERLAP_VECTORS; v++) {
            const Vector column = load(term->column + first + v * LANES, LANES);
            sums[v] =
                by_minima ? sums[v] + minimum(column, value) : multiply_add(column, value, sums[v]);
        }
    }
    UNROLLED for (size_t v = 0; v < OVERLAP_VECTORS; v++) {
        const Vector sizes = job->size + load(job->sizes + first + v * LANES, LANES);
        store(distances + first + v * LANES,
              by_minima ? 1 - 2 * sums[v] / sizes : sizes - 2 * sums[v], LANES);
    }
}

static void measure(const Overlap *job, float *distances) {
    for (size_t first = 0; first < job->rows; first += OVERLAP_VECTORS * LANES) {
        if (job->by_minima) {
            measure_block(job, true, first, distances);
        } else {
            measure_block(job, false, first, distances);
        }
    }
}

const PlaceKernels FOR_THIS_ISA(place_kernels) = {score, sift, find_centre, measure};
