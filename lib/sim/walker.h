// Someone who strolls from room to room through the doors, and lingers in each.
#pragma once

#include "sim/building.h"

typedef struct {
    const Building *building;
    Random random;
    Spot spot;
    Spot route[4]; // the next waypoint is the last
    size_t waypoints;
    double speed;
    double rest; // seconds to stand before moving on
} Walker;

void walker_start(Walker *walker, const Building *building, uint64_t seed);
void walker_advance(Walker *walker, double seconds);
