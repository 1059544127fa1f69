#include "model/neighbours.h"

#include "math/kernels.h"
#include "math/selection.h"
#include "math/threads.h"

enum {
    DENSE_FROM_ONE_IN = 8,
    SHARPNESS_LIMIT = 16,
    MATCH_SHARPNESS = 8,
    TERM_LIMIT = RECORD_SIZE_LIMIT / sizeof(float)
};

#define SURE_MATCH 0.3F // so far below the match limit, as a share of it, there is no doubt left

const char *const metric_names[] = {"euclidean", "sorensen", NULL};

typedef struct {
    Frame frame;
    Metric metric;
    size_t k, sharpness;
    double match_limit;   // a row nearer than this was taken at the same point; 0 if unknown
    bool only_recognises; // it has no weight, so other scans need no answer
    Places places;        // one for each row
    uint32_t *starts;     // of each column in `rows` and `values`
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

void neighbours_set_vote(void *state, size_t k, size_t sharpness) {
    Neighbours *neighbours = state;
    neighbours->k = k;
    neighbours->sharpness = sharpness;
}

static float size_of(Metric metric, float value) {
    return metric == METRIC_EUCLIDEAN ? value * value : value;
}

static size_t padded_rows(const Neighbours *neighbours) {
    return round_up(neighbours->places.count, OVERLAP_BLOCK);
}

static bool index_columns(Neighbours *neighbours) {
    const size_t row_count = neighbours->places.count;
    neighbours->sizes = allocate_aligned(padded_rows(neighbours), sizeof(float));
    neighbours->dense_columns = NEW(float *, neighbours->column_count);
    for (size_t column = 0; column < neighbours->column_count; column++) {
        const size_t start = neighbours->starts[column];
        const size_t end = neighbours->starts[column + 1];
        if (start > end) {
            return fail("its columns are damaged");
        }
        float *dense = (end - start) * DENSE_FROM_ONE_IN >= row_count
                           ? allocate_aligned(padded_rows(neighbours), sizeof(float))
                           : NULL;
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
    size_t sharpness = 0;
    const size_t columns = metric_columns(neighbours->metric, frame);
    if (!get_size(part, "k", 1, VOTE_LIMIT, &k) ||
        !get_size(part, "sharpness", 0, SHARPNESS_LIMIT, &sharpness) ||
        !get_number(part, "match_limit", &neighbours->match_limit) ||
        !places_load(&neighbours->places, value_find(part, "places"), frame->site) ||
        !get_size(part, "parameters", 0, TERM_LIMIT, &terms) ||
        !get_new_indexes(part, "starts", &neighbours->starts, columns + 1, terms + 1) ||
        !get_new_indexes(part, "rows", &neighbours->rows, terms, neighbours->places.count) ||
        !get_new_floats(part, "values", &neighbours->values, terms)) {
        return false;
    }
    neighbours_set_vote(neighbours, k, sharpness);
    neighbours->only_recognises = neighbours->match_limit > 0 &&
                                  value_number(value_find(part, "weight")) == 0 &&
                                  value_number(value_find(part, "area_weight")) == 0;
    neighbours->column_count = columns;
    return index_columns(neighbours);
}

// Both distances follow from each row's size and its overlap with the query. Euclidean ones are
// left squared.
static void measure(const Neighbours *neighbours, const Term *terms, size_t count,
                    float *restrict distances) {
    static _Thread_local Scratch scratch;
    DenseTerm *dense = scratch_reserve(&scratch, count + 1, sizeof *dense);
    Overlap overlap = {dense, .rows = padded_rows(neighbours), .sizes = neighbours->sizes,
                       .by_minima = neighbours->metric == METRIC_SORENSEN};
    memset(distances, 0, overlap.rows * sizeof *distances);
    for (const Term *term = terms; term < terms + count; term++) {
        const float own = term->value, *column = neighbours->dense_columns[term->column];
        const size_t end = neighbours->starts[term->column + 1];
        overlap.size += size_of(neighbours->metric, own);
        if (column != NULL) {
            dense[overlap.count++] = (DenseTerm){column, own};
            continue;
        }
        for (size_t i = neighbours->starts[term->column]; i < end; i++) {
            const float value = neighbours->values[i], lesser = value < own ? value : own;
            distances[neighbours->rows[i]] += overlap.by_minima ? lesser : value * own;
        }
    }
    kernels->place->measure(&overlap, distances);
}

// Leaves each row's distance for its weight, and returns the least.
static float list_votes(const Neighbours *neighbours, const float *distances, const uint32_t *rows,
                        size_t count, Vote *votes) {
    const bool squared = neighbours->metric == METRIC_EUCLIDEAN;
    const float least = squared ? 1e-6F : 1e-3F; // an exact match outvotes the rest
    float nearest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const float distance = squared ? sqrtf(fabsf(distances[rows[i]])) : distances[rows[i]];
        votes[i] = (Vote){rows[i], distance > least ? distance : least};
        nearest = votes[i].weight < nearest ? votes[i].weight : nearest;
    }
    return nearest;
}

static void weigh_votes(Vote *votes, size_t count, float nearest, size_t sharpness) {
    for (size_t i = 0; i < count; i++) {
        const float ratio = nearest / votes[i].weight;
        votes[i].weight = 1;
        for (size_t power = 0; power < sharpness; power++) {
            votes[i].weight *= ratio;
        }
    }
}

static float recognition_of(const Neighbours *neighbours, const Fingerprint *print, float nearest) {
    if (!(nearest < neighbours->match_limit) || print->count < RECOGNISABLE_READINGS) {
        return 0;
    }
    return fminf(1, (1 - nearest / (float)neighbours->match_limit) / SURE_MATCH);
}

static void opine(const void *state, const Queries *queries, Opinion *opinions) {
    static _Thread_local Scratch term_room, distance_room, row_room;
    const Neighbours *neighbours = state;
    const Frame *frame = &neighbours->frame;
    Term *terms = scratch_reserve(&term_room, neighbours->column_count + 1, sizeof *terms);
    float *distances = scratch_reserve(&distance_room, padded_rows(neighbours), sizeof *distances);
    uint32_t *rows = scratch_reserve(&row_room, neighbours->places.count, sizeof *rows);
    for (size_t i = 0; i < queries->count; i++) {
        const size_t count = metric_terms(neighbours->metric, frame, &queries->prints[i],
                                          queries->features + i * frame->width, terms);
        measure(neighbours, terms, count, distances);
        if (neighbours->only_recognises &&
            kernels->select->list_up_to(distances, neighbours->places.count,
                                        (float)neighbours->match_limit, rows) == 0) {
            continue;
        }
        Vote votes[VOTE_LIMIT];
        const size_t found = select_least(distances, neighbours->places.count, neighbours->k, rows);
        const float nearest = opinions[i].novelty =
            list_votes(neighbours, distances, rows, found, votes);
        opinions[i].recognition = recognition_of(neighbours, &queries->prints[i], nearest);
        weigh_votes(votes, found, nearest,
                    opinions[i].recognition > 0 ? MATCH_SHARPNESS : neighbours->sharpness);
        places_count_votes(&neighbours->places, frame->site, votes, found, &opinions[i]);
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
