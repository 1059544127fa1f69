// One anchor's level and chance of being heard at every place, from what the cells heard.
#pragma once

#include "train/tally.h"

// Set the first four fields and call coverage_start(). The first places must be the cells' centres.
typedef struct {
    const Survey *survey;
    const Cells *cells;
    const Tally *tally;
    const Places *places;

    float *levels, *chances;             // at each place, of the anchor last fitted
    float *distances;                    // cells x places; immense across floors
    float *correlations, *local_weights; // likewise
} Coverage;

void coverage_start(Coverage *coverage);
void coverage_fit(Coverage *coverage, size_t anchor);
void coverage_free(Coverage *coverage);
