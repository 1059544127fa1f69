#include "track/motion.h"

#include <math.h>

// Metres a second along one axis: lying still, a robot or a trolley, a stroll, a brisk walk.
static const double speeds[PACES] = {0.03, 0.2, 0.5, 1.2};
static const double usual_shares[PACES] = {0.15, 0.3, 0.35, 0.2};

#define COURSE_LENGTH 4.0 // metres that one keeps a direction for
#define PACE_SECONDS 40.0 // that one keeps a pace for
#define TAIL 6.0          // degrees of freedom of a fix's error; a wild one counts for little

static double squared_gap(const double *a, const double *b) {
    double sum = 0;
    for (int axis = 0; axis < AXES; axis++) {
        sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    }
    return sum;
}

// The one Gaussian closest to the paces mixed in these shares, which sum to 1.
static Pace merge(const Pace *paces, const double *shares) {
    Pace merged = {0};
    for (int i = 0; i < PACES; i++) {
        for (int axis = 0; axis < AXES; axis++) {
            merged.at[axis] += shares[i] * paces[i].at[axis];
            merged.velocity[axis] += shares[i] * paces[i].velocity[axis];
        }
    }
    for (int i = 0; i < PACES; i++) {
        const Pace *pace = &paces[i];
        merged.at_variance +=
            shares[i] * (pace->at_variance + squared_gap(pace->at, merged.at) / 2);
        merged.covariance += shares[i] * pace->covariance;
        merged.velocity_variance += shares[i] * (pace->velocity_variance +
                                                 squared_gap(pace->velocity, merged.velocity) / 2);
    }
    return merged;
}

// The velocity is an Ornstein-Uhlenbeck process, which is exact for any length of time.
static void coast(Pace *pace, double speed, double seconds) {
    const double memory = fmin(COURSE_LENGTH / speed, 20);
    const double lost = -expm1(-seconds / memory);
    const double kept = 1 - lost;
    const double reach = memory * lost;
    const double power = speed * speed;
    for (int axis = 0; axis < AXES; axis++) {
        pace->at[axis] += reach * pace->velocity[axis];
        pace->velocity[axis] *= kept;
    }
    pace->at_variance += reach * (2 * pace->covariance + reach * pace->velocity_variance) +
                         power * memory * fmax(0, 2 * seconds - reach * (2 + lost));
    pace->covariance =
        kept * (pace->covariance + reach * pace->velocity_variance) + power * reach * lost;
    pace->velocity_variance = kept * kept * pace->velocity_variance + power * (1 - kept * kept);
}

void motion_advance(Motion *motion, double seconds) {
    if (!motion->started || seconds <= 0) {
        return;
    }
    const Motion before = *motion;
    const double change = -expm1(-seconds / PACE_SECONDS);
    for (int to = 0; to < PACES; to++) {
        const double trust = (1 - change) * before.paces[to].trust + change * usual_shares[to];
        double shares[PACES];
        for (int from = 0; from < PACES; from++) {
            shares[from] = before.paces[from].trust *
                           ((from == to) * (1 - change) + change * usual_shares[to]) / trust;
        }
        motion->paces[to] = merge(before.paces, shares);
        motion->paces[to].trust = trust;
        coast(&motion->paces[to], speeds[to], seconds);
    }
}

// Returns how likely the pace found the fix.
static double correct(Pace *pace, const Estimate *fix) {
    const double expected = pace->at_variance + fix->variance;
    const double surprise = squared_gap(pace->at, fix->at) / expected;
    const double total =
        pace->at_variance + fix->variance * fmax(1, (TAIL + surprise) / (TAIL + 2));
    const double at_gain = pace->at_variance / total;
    const double velocity_gain = pace->covariance / total;
    for (int axis = 0; axis < AXES; axis++) {
        const double miss = fix->at[axis] - pace->at[axis];
        pace->at[axis] += at_gain * miss;
        pace->velocity[axis] += velocity_gain * miss;
    }
    pace->velocity_variance = fmax(0, pace->velocity_variance - velocity_gain * pace->covariance);
    pace->covariance *= 1 - at_gain;
    pace->at_variance *= 1 - at_gain;
    return pow(pow(1 + surprise / TAIL, -(TAIL + 2) / 2) / expected, 1);
}

void motion_observe(Motion *motion, const Estimate *fix) {
    double total = 0;
    for (int i = 0; motion->started && i < PACES; i++) {
        motion->paces[i].trust = (motion->paces[i].trust + 1e-12) * correct(&motion->paces[i], fix);
        total += motion->paces[i].trust;
    }
    for (int i = 0; i < PACES; i++) {
        if (total > 0 && isfinite(total)) {
            motion->paces[i].trust /= total;
        } else {
            motion->paces[i] = (Pace){{fix->at[0], fix->at[1], fix->at[2]},
                                      {0},
                                      fix->variance,
                                      0,
                                      speeds[i] * speeds[i],
                                      usual_shares[i]};
        }
    }
    motion->started = true;
}

Estimate motion_estimate(const Motion *motion) {
    double shares[PACES];
    for (int i = 0; i < PACES; i++) {
        shares[i] = motion->paces[i].trust;
    }
    const Pace merged = merge(motion->paces, shares);
    return (Estimate){{merged.at[0], merged.at[1], merged.at[2]},
                      motion->started ? merged.at_variance : INFINITY};
}

Estimate estimates_join(const Estimate *a, const Estimate *b) {
    const double share = a->variance / (a->variance + b->variance);
    Estimate joined = {.variance = a->variance * (1 - share)};
    for (int axis = 0; axis < AXES; axis++) {
        joined.at[axis] = a->at[axis] + share * (b->at[axis] - a->at[axis]);
    }
    return joined;
}
