// One scan per place and power: each anchor's mean over the readings that heard it.
#pragma once

#include "steps/norm.h"

typedef struct {
    size_t group;
    size_t anchor;
    double sum;
    size_t count;
} AnchorSum;

typedef struct {
    Labels labels;        // those that all its scans share
    Buffer unknown_pairs; // likewise, as packed keys and values
    size_t unknown_count;
    size_t scan_count;
    double *feature_sums; // only for features that do not come straight from rssi-norm
    size_t feature_count;
} PlaceGroup;

// Set `strongest` and `norm`, and zero the rest.
typedef struct {
    size_t strongest; // keep this many anchors of each place; 0 for all
    Norm *norm;       // if the features are its strengths, to compute them anew; or NULL

    Names texts, anchors, group_keys, sum_keys;
    PlaceGroup *groups;
    AnchorSum *sums;
    float *features;
    size_t group_capacity, sum_capacity, feature_capacity;
    Buffer key, unknown_pairs;
} Averager;

bool averager_add(Averager *averager, const Record *scan);
void averager_emit(Averager *averager, Buffer *out); // once, after the last scan
void averager_free(Averager *averager);
