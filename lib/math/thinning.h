// Keeps, in order of arrival, the points that lie at least `spacing` from each kept point of their
// layer (a floor, say). The kept points double as the seeds of spatial cells.
#pragma once

#include "base/names.h"

typedef struct {
    double x, y, z;
    size_t next_in_square;
} KeptPoint;

typedef struct {
    double spacing; // set this, and zero the rest; 0 keeps every distinct point
    KeptPoint *kept;
    size_t count;
    size_t capacity;
    Names squares; // a grid, so that a point is compared with its neighbours only
    size_t *first_in_square;
    size_t square_capacity;
    KeptPoint last; // a survey stays at a point for many scans, which all get its answer
    int64_t last_layer;
    size_t last_answer;
} Thinning;

// Returns the nearest kept point within the spacing, or else keeps this one and returns it.
size_t thinning_add(Thinning *thinning, int64_t layer, double x, double y, double z);
void thinning_free(Thinning *thinning);
