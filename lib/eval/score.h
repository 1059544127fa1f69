// How good one stream of fixes is, against the truth that they carry. Lengths are metres.
#pragma once

#include "eval/changes.h"
#include "eval/confusion.h"
#include "stream/head.h"

#include <math.h>

enum { CLASS_KINDS = 3, CONFIDENCE_BINS = 10 };
extern const Field class_fields[CLASS_KINDS]; // zone, point, floor: what `confidence` may refer to

typedef struct {
    double *values; // rising, after score_finish()
    size_t count, capacity;
} Sample;

typedef struct {
    double mean, median, p75, p95, max;
} Summary;

typedef struct {
    size_t count, hits;
    double sum;
} ConfidenceBin;

typedef struct {
    Text name;
    bool simulated;
    double metres_per_unit;
    Labels centroid;
    size_t scans, unanswered, by_status[STATUS_COUNT];
    size_t with_true_position;
    Sample answered, all; // errors; `all` is empty if an unanswered scan could not be scored
    Sample radii;
    size_t covered;
    Confusion confusions[CLASS_KINDS];
    ConfidenceBin bins[CONFIDENCE_BINS];
    Changes changes;
} Score;

void score_start(Score *score, Text name, const Head *head);
bool score_add(Score *score, const Record *record);
bool score_finish(Score *score); // fails if there was nothing to score
void score_free(Score *score);

static inline bool is_simulated(const Head *head) {
    return head_last_step(head, "rssi-sim") != NULL;
}

// In the user's units; in 3D if both have z.
double distance_between(const Labels *a, const Labels *b);

Summary sample_summary(const Sample *sample);
double score_coverage(const Score *score);
ConfidenceBin score_confidence(const Score *score); // all bins together
double score_calibration_error(const Score *score); // the mean gap between confidence and hit rate
size_t score_main_class(const Score *score);        // the first kind that was scored, or NOT_FOUND

static inline double share_of(double part, size_t whole) {
    return whole > 0 ? part / (double)whole : NAN;
}
