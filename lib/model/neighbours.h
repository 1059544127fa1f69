// Weighted k nearest neighbours as a member. Rows are stored by column, so a query touches only
// the rows that share an anchor with it.
#pragma once

#include "model/places.h"

typedef enum {
    METRIC_EUCLIDEAN, // on the features
    METRIC_SORENSEN,  // on the squared strengths of the readings
} Metric;

extern const char *const metric_names[];

typedef struct {
    uint32_t column;
    float value;
} Term;

size_t metric_columns(Metric metric, const Frame *frame);

// Writes a scan's nonzero terms, at most metric_columns(), and returns their number.
size_t metric_terms(Metric metric, const Frame *frame, const Fingerprint *print,
                    const float *features, Term *terms);

// With fewer readings, scans of different places are alike by chance.
enum { RECOGNISABLE_READINGS = 3 };

// A neighbour's vote is its distance to the power of -sharpness.
void neighbours_set_vote(void *state, size_t k, size_t sharpness);
