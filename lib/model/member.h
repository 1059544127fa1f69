// One predictor of a model. Each gives an opinion on a scan, and the ensemble blends them.
#pragma once

#include "model/site.h"
#include "steps/norm.h"

#define RAISED_BY 5.0F // dB, before a power is taken, so that the faintest reading still counts

// What members may ask of a scan. Without a Norm there are only features.
typedef struct {
    const Site *site;
    const Norm *norm;
    size_t width; // of the features
} Frame;

typedef struct {
    const Fingerprint *prints; // all zero without a Norm
    const float *features;     // row after row
    size_t count;
} Queries;

typedef struct {
    Spot spot;
    float spread;  // the mean distance at which the member expects the truth; 0 if it cannot say
    float novelty; // how badly the scan fits the survey; 0 if it cannot say
    float recognition; // from 0 to 1: how surely this is a scan of the survey over again
    bool has_spot, has_areas;
    float *areas;  // the caller's room for one probability per area
    float *scores; // for the radio map: NULL, or room for the log likelihood of each place
} Opinion;

typedef struct {
    const char *name;
    bool (*load)(const Value *part, const Frame *frame, void **state); // sets *state first

    // Safe from several threads at once. No opinion depends on the other queries.
    void (*opine)(const void *state, const Queries *queries, Opinion *opinions);
    void (*release)(void *state);
} MemberKind;

extern const MemberKind net_member, neighbours_member, nearest_anchor_member, radio_map_member;

typedef struct {
    const MemberKind *kind;
    void *state;
    float weight, area_weight; // in the blend of positions, and in that of areas
} Member;

bool member_load(Member *member, const Value *part, const Frame *frame);
void member_free(Member *member);
