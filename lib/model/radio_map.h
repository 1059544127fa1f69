// How loud each anchor is at each place and how often it is heard there. As a member it weighs
// every place by how well it explains a scan; it also fills in ignored anchors and judges health.
#pragma once

#include "model/places.h"

// Both tables are stored as one byte for each anchor and place.
#define LEVEL_STEP 0.4F     // dB
#define LOWEST_CHANCE 0.03F // any anchor may be heard anywhere

static inline float chance_of_code(uint8_t code) {
    const float root = ((float)code + 0.5F) / 256;
    return root * root;
}

// What validation chooses.
typedef struct {
    double offset;     // the spread, in dB, of one device's level against another's
    double redundancy; // how far the anchors' errors move together, so that they count for less
    double presence;   // the weight of which anchors were heard
    double absence;    // the weight of which were not
} MapScoring;

typedef struct {
    Frame frame;
    Places places;
    size_t stride;                   // of the rows of the tables
    double *power_offsets;           // of each power level, in dB
    double variance;                 // of a reading about the map
    const uint8_t *levels, *chances; // anchors x stride
    MapScoring scoring;
    uint8_t *evidence; // anchors x stride: what hearing the anchor adds to a place's score
    float evidence_step;
    float *priors;  // the log of how likely each place is beforehand
    float *silence; // each place's score if nothing were heard
} RadioMap;

size_t radio_map_stride(size_t place_count);

// Call it again after changing which anchors are ignored.
void radio_map_set_scoring(RadioMap *map, MapScoring scoring);

// Writes one probability per place into room for `stride`.
void radio_map_weigh(const RadioMap *map, const Fingerprint *print, float *probabilities);

// The strength and chance of an anchor, at power level 0, to be expected under those probabilities.
void radio_map_expect(const RadioMap *map, const float *probabilities, size_t anchor,
                      float *strength, float *chance);

// Writes the readings that the ignored anchors would probably have given, and returns their number.
size_t radio_map_fill_ignored(const RadioMap *map, const Fingerprint *print, Heard *added);
