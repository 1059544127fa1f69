// What a run of one device's sightings says, in either direction of time.
#pragma once

#include "track/sighting.h"

// A zeroed Belief knows nothing yet.
typedef struct {
    Motion *motion; // from the first position on
    Odds odds;
    double t;
    bool started;
} Belief;

// Moves on to the sighting's time, and returns the seconds that have passed. After a gap longer
// than `longest_gap` nothing is remembered, and it returns infinity.
double belief_advance(Belief *belief, const Sighting *sighting, double t, double longest_gap);
void belief_observe(Belief *belief, const Sighting *sighting, double seconds);
void belief_free(Belief *belief);
