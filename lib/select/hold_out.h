// Splits a survey so that no test record has a near twin in training: never by single rows.
#pragma once

#include "stream/labels.h"

typedef enum {
    HOLD_OUT_CELL,
    HOLD_OUT_SERIES,
    HOLD_OUT_TIME,
    HOLD_OUT_DEVICE,
    HOLD_OUT_GROUP,
    HOLD_OUT_AUTO,
} HoldOutKind;

extern const char *const hold_out_names[]; // ends in NULL

typedef struct {
    HoldOutKind kind; // auto becomes the kind that was used
    double share;
    uint64_t seed;
    size_t unit_count, held_unit_count; // cells, series and so on; records for time
} HoldOut;

// Marks the records that are held out. Fails if either part would be empty.
bool hold_out_choose(HoldOut *hold_out, const Labels *labels, size_t count, bool *held);
