#include "track/belief.h"

#include <math.h>

#define ECHO_SECONDS 1.5 // fixes closer than this repeat each other's errors
#define LEAST_FRESHNESS 0.2
#define FARTHEST_LEAP 1e4 // metres; the swarm's floats could not follow a longer one

double belief_advance(Belief *belief, const Sighting *sighting, double t, double longest_gap) {
    const Motion *motion = belief->motion;
    const bool leaps = motion != NULL && sighting->has_position &&
                       !(hypot(sighting->position.x - motion->origin_x,
                               sighting->position.y - motion->origin_y) < FARTHEST_LEAP);
    if (!belief->started || fabs(t - belief->t) > longest_gap || leaps) {
        belief_free(belief);
        *belief = (Belief){.t = t, .started = true};
        return INFINITY;
    }
    const double seconds = fmax(0, t - belief->t);
    if (motion != NULL && sighting->has_position) {
        motion_advance(belief->motion, seconds, &sighting->position);
    }
    odds_advance(&belief->odds, seconds);
    belief->t += seconds;
    return seconds;
}

void belief_observe(Belief *belief, const Sighting *sighting, double seconds) {
    const double freshness = fmin(1, fmax(LEAST_FRESHNESS, seconds / ECHO_SECONDS));
    if (sighting->has_position) {
        if (belief->motion == NULL) {
            belief->motion = NEW(Motion, 1);
            motion_start(belief->motion, &sighting->position);
        }
        motion_observe(belief->motion, &sighting->position, cbrt(freshness));
    }
    belief->odds = odds_join(&belief->odds, &sighting->odds, freshness);
}

void belief_free(Belief *belief) {
    free(belief->motion);
}
