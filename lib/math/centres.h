// Finds the nearest of some centres for many rows at once, by one matrix product. Rows and centres
// must lie around the origin (see centring.h), or rounding swamps their distances.
#pragma once

#include "math/matrix.h"

typedef struct {
    const float *values;
    size_t count, width;
} Rows;

static inline const float *row_at(Rows rows, size_t index) {
    return rows.values + index * rows.width;
}

// Start from zero.
typedef struct {
    size_t count, stride;
    Packed doubled; // -2 times the centres
    float *squares;
} Centres;

enum { SCORED_ROWS = 384 };

void centres_set(Centres *centres, Rows values); // keeps nothing of them

// For up to SCORED_ROWS rows: each squared distance less the row's own square, `stride` to a row.
// The result lasts until this thread's next call.
const float *centres_score(const Centres *centres, Rows rows);

// Updates each row's centre, which stays on a tie. Any valid index will do as a start.
void centres_assign(const Centres *centres, Rows rows, uint32_t *nearest);
void centres_free(Centres *centres);

static inline Rows scored_block(Rows rows, size_t block) {
    const size_t first = block * SCORED_ROWS, left = rows.count - first;
    return (Rows){row_at(rows, first), left < SCORED_ROWS ? left : SCORED_ROWS, rows.width};
}
