// The columns of a wide table that hold an anchor's readings. One whose heading does not say so
// is on trial: it is left out while it has no readings, and refused if its values are unlike RSSI.
#pragma once

#include "ingest/merge.h"
#include "ingest/sheet.h"

typedef struct {
    size_t column;
    Text anchor;
    bool on_trial;
    bool has_text, has_fraction;
    size_t numbers, unlikely;
    Tally tally;
} AnchorColumn;

// Zero it before anchor_columns_open(), and free it whether or not that succeeds.
typedef struct {
    Sheet *sheet;
    AnchorColumn *items;
    size_t count;
    bool any_sure, sure_fractions, repeats_anchor;
    Names anchors;
    Reading *readings;
    Merge merge;
} AnchorColumns;

bool anchor_columns_open(AnchorColumns *columns, Sheet *sheet);
bool anchor_columns_emit(AnchorColumns *columns, Buffer *out,
                         const Labels *labels);    // the current row
bool anchor_columns_close(AnchorColumns *columns); // gives each column on trial its final role
void anchor_columns_free(AnchorColumns *columns);
