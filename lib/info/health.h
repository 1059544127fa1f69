// Compares fresh, unlabelled scans with a model's radio map, to find the anchors that have changed.
#pragma once

#include "model/ensemble.h"

#include <json.h>

typedef struct {
    Heard *heard;
    size_t count, level;
} KeptScan;

// A zeroed Health is ready for health_start(), after which it must not move.
typedef struct {
    ModelFile file;
    Ensemble ensemble;
    KeptScan *kept; // an even sample of the scans
    size_t kept_count, stride, scan_count;
    size_t *heard_counts; // by anchor, over all the scans
} Health;

bool health_start(Health *health, const char *model_path);
bool health_add(Health *health, const Record *record);
bool health_to_json(Health *health, json_object **report);
void health_print(json_object *report, Buffer *out);
void health_free(Health *health);
