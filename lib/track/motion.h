// Where a device is, from noisy fixes: a swarm of guesses, each with a course and a pace of its
// own. Those that keep explaining the fixes multiply, so nobody has to state a speed, and two
// likely places can both be followed until one wins. All in metres.
#pragma once

#include "math/random.h"
#include "stream/record.h"

enum { SWARM = 512, OUTLINE_POINTS = 32 };

// What one fix says about the position.
typedef struct {
    double x, y, deviation; // along each axis
    struct {
        double x, y, side, share;
        size_t columns, rows; // none if it came without a sketch
        const uint8_t *squares;
    } sketch;
} Observation;

// Positions are measured from the origin, so that floats hold them.
typedef struct {
    double origin_x, origin_y;
    float x[SWARM], y[SWARM], speed_x[SWARM], speed_y[SWARM], weights[SWARM];
    uint8_t paces[SWARM];
    Random random;
} Motion;

// A few points that stand for a swarm.
typedef struct {
    double origin_x, origin_y;
    float x[OUTLINE_POINTS], y[OUTLINE_POINTS];
    float width; // of the blur around each; 0 for an outline that says nothing
} Outline;

typedef struct {
    double x, y, spread;
} Estimate;

void motion_start(Motion *motion, const Observation *fix); // then observe it

// Lets the time pass that leads up to the fix, whose sketch shows the walls.
void motion_advance(Motion *motion, double seconds, const Observation *fix);

// `freshness` is 1 for a fix whose error is its own, and less if it repeats the last one's.
void motion_observe(Motion *motion, const Observation *fix, double freshness);

Outline motion_outline(const Motion *motion);
Estimate motion_estimate(const Motion *motion, const Outline *other_evidence); // which may be NULL
