#include "model/neighbours.h"

#include "math/arrays.h"
#include "math/threads.h"

enum { DENSE_FROM_ONE_IN = 5, TERM_LIMIT = RECORD_SIZE_LIMIT / sizeof(float) };

#define RAISED_BY 5.0F // dB, so that the faintest reading still counts

const char *const metric_names[] = {"euclidean", "sorensen", NULL};

typedef struct {
    Frame frame;
    Metric metric;
    size_t k;
    float sharpness;
    Places places;    // one for each row
    uint32_t *starts; // of each column in `rows` and `values`
    uint32_t *rows;
    float *values;
    float **dense_columns; // a plain copy of each column that most rows have, which is faster
    size_t column_count;
    float *sizes; // of each row: its sum, or its sum of squares
} Neighbours;

size_t metric_columns(Metric metric, const Frame *frame) {
    return metric == METRIC_EUCLIDEAN ? frame->width : frame->norm->anchors.count;
}

size_t metric_terms(Metric metric, const Frame *frame, const Fingerprint *print,
                    const float *features, Term *terms) {
    size_t count = 0;
    if (metric == METRIC_EUCLIDEAN) {
        for (size_t i = 0; i < frame->width; i++) {
            terms[count] = (Term){(uint32_t)i, features[i]};
            count += features[i] != 0;
        }
        return count;
    }
    float sum = 0;
    for (; count < print->count; count++) {
        const float raised = print->heard[count].strength + RAISED_BY;
        terms[count] = (Term){print->heard[count].anchor, raised * raised};
        sum += terms[count].value;
    }
    // This takes out half of the device's level; the rest says too much about the place.
    const float factor = 1 / sqrtf(sum);
    for (size_t i = 0; i < count; i++) {
        terms[i].value *= factor;
    }
    return count;
}

void neighbours_set_vote(void *state, size_t k, double sharpness) {
    Neighbours *neighbours = state;
    neighbours->k = k;
    neighbours->sharpness = (float)sharpness;
}

static float size_of(Metric metric, float value) {
    return metric == METRIC_EUCLIDEAN ? value * value : value;
}

static bool index_columns(Neighbours *neighbours) {
    const size_t row_count = neighbours->places.count;
    neighbours->sizes = NEW(float, row_count);
    neighbours->dense_columns = NEW(float *, neighbours->column_count);
    for (size_t column = 0; column < neighbours->column_count; column++) {
        const size_t start = neighbours->starts[column];
        const size_t end = neighbours->starts[column + 1];
        if (start > end) {
            return fail("its columns are damaged");
        }
        float *dense =
            (end - start) * DENSE_FROM_ONE_IN >= row_count ? NEW(float, row_count) : NULL;
        neighbours->dense_columns[column] = dense;
        for (size_t i = start; i < end; i++) {
            neighbours->sizes[neighbours->rows[i]] +=
                size_of(neighbours->metric, neighbours->values[i]);
            if (dense != NULL) {
                dense[neighbours->rows[i]] = neighbours->values[i];
            }
        }
    }
    return true;
}

static bool load(const Value *part, const Frame *frame, void **state) {
    Neighbours *neighbours = *state = NEW(Neighbours, 1);
    neighbours->frame = *frame;
    const Text metric = value_text(value_find(part, "metric"));
    if (text_is(metric, metric_names[METRIC_SORENSEN]) && frame->norm != NULL) {
        neighbours->metric = METRIC_SORENSEN;
    } else if (!text_is(metric, metric_names[METRIC_EUCLIDEAN])) {
        return fail("its metric is damaged");
    }
    size_t k = 0;
    size_t terms = 0;
    double sharpness = 0;
    const size_t columns = metric_columns(neighbours->metric, frame);
    if (!get_size(part, "k", 1, VOTE_LIMIT, &k) || !get_number(part, "sharpness", &sharpness) ||
        !places_load(&neighbours->places, value_find(part, "places"), frame->site) ||
        !get_size(part, "parameters", 0, TERM_LIMIT, &terms) ||
        !get_new_indexes(part, "starts", &neighbours->starts, columns + 1, terms + 1) ||
        !get_new_indexes(part, "rows", &neighbours->rows, terms, neighbours->places.count) ||
        !get_new_floats(part, "values", &neighbours->values, terms)) {
        return false;
    }
    neighbours_set_vote(neighbours, k, sharpness);
    neighbours->column_count = columns;
    return index_columns(neighbours);
}

// Both distances follow from each row's size and its overlap with the query.
static void add_overlaps(const Neighbours *neighbours, Term term, float *restrict overlaps) {
    const float *restrict dense = neighbours->dense_columns[term.column];
    const bool euclidean = neighbours->metric == METRIC_EUCLIDEAN;
    if (dense != NULL && euclidean) {
        floats_add_scaled(overlaps, term.value, dense, neighbours->places.count);
    } else if (dense != NULL) {
        kernels->place->add_minima(overlaps, term.value, dense, neighbours->places.count);
    } else {
        for (size_t i = neighbours->starts[term.column]; i < neighbours->starts[term.column + 1];
             i++) {
            const float value = neighbours->values[i];
            overlaps[neighbours->rows[i]] +=
                euclidean ? value * term.value : (value < term.value ? value : term.value);
        }
    }
}

// Euclidean distances are left squared.
static void measure(const Neighbours *neighbours, const Term *terms, size_t count,
                    float *restrict distances) {
    const size_t rows = neighbours->places.count;
    const float *restrict sizes = neighbours->sizes;
    float size = 0;
    memset(distances, 0, rows * sizeof *distances);
    for (size_t i = 0; i < count; i++) {
        add_overlaps(neighbours, terms[i], distances);
        size += size_of(neighbours->metric, terms[i].value);
    }
    if (neighbours->metric == METRIC_EUCLIDEAN) {
        for (size_t row = 0; row < rows; row++) {
            distances[row] = size + sizes[row] - 2 * distances[row];
        }
    } else {
        for (size_t row = 0; row < rows; row++) {
            distances[row] = 1 - 2 * distances[row] / (size + sizes[row]);
        }
    }
}

// Leaves the nearest rows in `votes`, nearest first, with their distances for weights.
static size_t keep_nearest(const float *distances, size_t rows, size_t k, Vote *votes) {
    size_t count = 0;
    float bound = INFINITY;
    for (size_t row = 0; (row = kernels->place->find_below(distances, row, rows, bound)) < rows;
         row++) {
        size_t at = count < k ? count++ : k - 1;
        for (; at > 0 && votes[at - 1].weight > distances[row]; at--) {
            votes[at] = votes[at - 1];
        }
        votes[at] = (Vote){(uint32_t)row, distances[row]};
        bound = count == k ? votes[k - 1].weight : INFINITY;
    }
    return count;
}

static void opine(const void *state, const Queries *queries, Opinion *opinions) {
    static _Thread_local Scratch term_room, distance_room;
    const Neighbours *neighbours = state;
    const Frame *frame = &neighbours->frame;
    const size_t rows = neighbours->places.count;
    Term *terms = scratch_reserve(&term_room, neighbours->column_count + 1, sizeof *terms);
    float *distances = scratch_reserve(&distance_room, rows, sizeof *distances);
    const bool euclidean = neighbours->metric == METRIC_EUCLIDEAN;
    for (size_t i = 0; i < queries->count; i++) {
        const size_t count = metric_terms(neighbours->metric, frame, &queries->prints[i],
                                          queries->features + i * frame->width, terms);
        measure(neighbours, terms, count, distances);
        Vote votes[VOTE_LIMIT];
        const size_t found = keep_nearest(distances, rows, neighbours->k, votes);
        const float least = euclidean ? 1e-12F : 1e-3F; // an exact match outvotes the rest
        const float nearest = found > 0 ? fmaxf(votes[0].weight, least) : 0;
        for (size_t j = 0; j < found; j++) {
            votes[j].weight = powf(nearest / fmaxf(votes[j].weight, least),
                                   neighbours->sharpness * (euclidean ? 0.5F : 1));
        }
        places_count_votes(&neighbours->places, frame->site, votes, found, &opinions[i]);
        opinions[i].novelty = euclidean ? sqrtf(nearest) : nearest;
    }
}

static void release(void *state) {
    Neighbours *neighbours = state;
    for (size_t column = 0; column < neighbours->column_count; column++) {
        free(neighbours->dense_columns[column]);
    }
    free(neighbours->dense_columns);
    places_free(&neighbours->places);
    free(neighbours->starts);
    free(neighbours->rows);
    free(neighbours->values);
    free(neighbours->sizes);
    free(neighbours);
}

const MemberKind neighbours_member = {"knn", load, opine, release};
