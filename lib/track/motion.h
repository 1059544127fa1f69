// Where a device is, from noisy positions: Kalman filters for several paces at once, each trusted
// as far as it has foreseen the fixes, so that nobody has to state a speed. All in metres.
#pragma once

#include <stdbool.h>

enum { AXES = 3, PACES = 4 };

typedef struct {
    double at[AXES];
    double variance; // along each axis
} Estimate;

typedef struct {
    double at[AXES], velocity[AXES];
    double at_variance, covariance, velocity_variance;
    double trust;
} Pace;

// A zeroed Motion knows nothing yet.
typedef struct {
    Pace paces[PACES];
    bool started;
} Motion;

void motion_advance(Motion *motion, double seconds);
void motion_observe(Motion *motion, const Estimate *fix);
Estimate motion_estimate(const Motion *motion); // of infinite variance until it has started

// Joins two independent estimates.
Estimate estimates_join(const Estimate *a, const Estimate *b);
