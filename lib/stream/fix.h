// An answer, as a model gives it and as it is written.
#pragma once

#include "stream/record.h"

enum { BELIEF_LIMIT = 32, SKETCH_SIDE = 32, SKETCH_STEPS = 128 };

#define SKETCH_STEP 0.125F // of the log likelihood

typedef struct {
    const Labels *place; // any of x, y, z, floor, zone and point
    float probability;
} Candidate;

// How well the ground around a fix explains the scan, row by row. A square's byte is twice the
// steps by which it falls short of the best, plus 1 if people walk there.
typedef struct {
    double x, y, side;    // the corner with the least x and y, and the size of a square
    float share;          // of the model's trust that lies in the sketch; the rest is in the fix
    size_t columns, rows; // 0 for no sketch
    uint8_t squares[SKETCH_SIDE * SKETCH_SIDE];
} Sketch;

typedef struct {
    Status status;
    Labels place;      // any of x, y, z, floor, zone and point; none for no-signal
    double radius;     // in the user's units; NaN for none
    double confidence; // in the zone, or else the point or floor; NaN for none
    Labels truth;      // the input's labels but t and device
    size_t candidate_count;
    Candidate candidates[BELIEF_LIMIT]; // likeliest first
    Sketch sketch;
} Fix;

// Takes t and device from `input`. Candidates become `belief`: an array of maps, each the place's
// labels and `p`, and last the sketch. The caller then packs `added` more pairs.
void emit_fix(Buffer *out, const Fix *fix, const Labels *input, bool with_belief, size_t added);
