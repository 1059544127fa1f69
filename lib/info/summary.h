// What a stream or a model holds, gathered record by record.
#pragma once

#include "stream/head.h"
#include "stream/record.h"

#include <json.h>

enum { DISTINCT_LIMIT = 100000 };

typedef struct {
    size_t count;
    double sum, lowest, highest;
} Tallied;

// Distinct values, each with a tally. Past DISTINCT_LIMIT new ones are only noted as left out.
typedef struct {
    Names values;
    Tallied *tallies;
    size_t capacity;
    bool overflowed;
} Census;

// A zeroed Summary is empty and ready.
typedef struct {
    Census types, anchors, statuses;
    Census labels[LABEL_COUNT];  // device, power, series, point, floor and zone
    Tallied ranges[LABEL_COUNT]; // t, x, y and z
    Census positions;
    size_t silent_scans, feature_count;
    Image image; // the size of the last one
    json_object *members, *expected;
    bool is_custom;
} Summary;

bool summary_add(Summary *summary, const Record *record);
json_object *summary_to_json(const Summary *summary, const Head *head);
void summary_free(Summary *summary);

// The indexes of a census, commonest first. The caller frees them.
size_t *census_order(const Census *census);

// The table for people, from the same JSON that programs get.
void summary_print(json_object *summary, Buffer *out);
