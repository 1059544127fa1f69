// What a fix tells the tracker.
#pragma once

#include "track/motion.h"
#include "track/rooms.h"

// The floors, zones and points met so far, each with its centre if a belief gave one.
typedef struct {
    Labels *places;
    size_t capacity;
    Names keys, texts;
    Buffer key;
} Areas;

typedef struct {
    double t;
    bool has_position, is_unknown;
    Observation position; // its sketch points into the record
    Odds odds;
} Sighting;

// Fills in all but `t`. Positions are turned into metres.
bool sighting_read(Sighting *sighting, const Record *fix, double metres_per_unit, Areas *areas);
void areas_free(Areas *areas);

// The radius that holds 9 in 10 of a round Gaussian, in standard deviations.
#define RADIUS_PER_DEVIATION 2.146
