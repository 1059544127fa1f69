// Readings to strengths, over a fixed list of anchors with one block of columns for each power.
#pragma once

#include "steps/transform.h"

typedef struct {
    uint32_t anchor;
    float strength;
} Heard;

// The known anchors that one scan heard.
typedef struct {
    const Heard *heard;
    size_t count;
    size_t level;         // index of its power
    size_t foreign_count; // heard, but not in the list
} Fingerprint;

typedef struct {
    Names anchors;
    double *powers; // ascending, with NaN first for scans that state none
    size_t level_count;
    bool *ignored;         // these read as if the scan did not list them
    size_t foreign_powers; // scans so far at a power that is not in the list

    Heard *heard;
    uint32_t *slots, *repeats;
} Norm;

// 100 - |dBm|. Below -99 dBm it bends, to stay in order and above the 0 of an unheard anchor.
static inline float strength_of(double dbm) {
    return (float)(dbm >= -99 ? 100 + dbm : 1 / (-98 - dbm));
}

static inline double dbm_of_strength(double strength) {
    return strength >= 1 ? strength - 100 : -98 - 1 / strength;
}

// The result lasts until the next call.
Fingerprint norm_read(Norm *norm, const Record *scan);
void norm_spread(const Norm *norm, const Fingerprint *fingerprint, float *features);

static inline size_t norm_width(const Norm *norm) {
    return norm->anchors.count * norm->level_count;
}

typedef struct {
    Names anchors;
    bool anchors_given; // by the user, in their order; otherwise they are learned and sorted
    Names powers;       // as bytes
    size_t heard_count;
} NormFitter;

bool norm_observe(void *fitter, const Record *scan);
bool norm_pack(void *fitter, Buffer *fitted);
void norm_fitter_free(NormFitter *fitter);
