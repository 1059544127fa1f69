// An answer, as a model gives it and as it is written.
#pragma once

#include "stream/record.h"

enum { BELIEF_LIMIT = 32 };

typedef struct {
    const Labels *place; // any of x, y, z, floor, zone and point
    float probability;
} Candidate;

typedef struct {
    Status status;
    Labels place;      // any of x, y, z, floor, zone and point; none for no-signal
    double radius;     // in the user's units; NaN for none
    double confidence; // in the zone, or else the point or floor; NaN for none
    Labels truth;      // the input's labels but t and device
    size_t candidate_count;
    Candidate candidates[BELIEF_LIMIT]; // likeliest first
} Fix;

// Takes t and device from `input`. Candidates become `belief`: an array of maps, each the place's
// labels and `p`. The caller then packs `added` more pairs.
void emit_fix(Buffer *out, const Fix *fix, const Labels *input, bool with_belief, size_t added);
