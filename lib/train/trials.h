// Cross-validation: whole cells or stretches are held out, and each learner answers them.
#pragma once

#include "train/lesson.h"

typedef struct {
    const Row *row;
    bool disturbed;  // as another device might have heard it
    bool area_known; // the rest of the survey had rows of its area
} Trial;

typedef struct {
    Trial *items; // fold after fold
    size_t count;
    size_t cell_count; // held out in all, which is what the trials are worth
    double sparseness; // 0 if the points are as close as the signals can tell apart, up to 1
    Fingerprint *prints;
    float *features;
    Heard *heard;

    size_t *folds; // of each row of the survey
    size_t fold_count;
    size_t *fold_starts; // in `items`
} Trials;

// Holds out about `share` of the survey at a time. There are no trials if it is too small for that.
void trials_plan(Trials *trials, const Survey *survey, double share, uint64_t seed);
void trials_free(Trials *trials);
