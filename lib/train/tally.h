// What each cell heard of each anchor, with the power levels brought to a common one.
#pragma once

#include "train/cells.h"

typedef struct {
    size_t anchors, cells;
    float *counts, *means; // anchors x cells: readings, and their mean strength
    double *power_offsets; // of each level
    float variance;        // of readings within a cell
    float faintest;        // about the weakest strength that is still heard
} Tally;

void tally_readings(Tally *tally, const Cells *cells, const Norm *norm);
void tally_free(Tally *tally);
