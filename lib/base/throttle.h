// Keeps a fault that repeats from flooding the log. A zeroed Throttle is ready.
#pragma once

#include "base/clock.h"

#include <stdbool.h>

typedef struct {
    size_t count; // of all occurrences
    double allowance;
    double updated_at;
} Throttle;

// Counts an occurrence. True for the first few, and then about once a minute.
static inline bool throttle_allows(Throttle *throttle) {
    enum { BURST = 3, SECONDS_EACH = 60 };
    const double now = steady_time();
    const double earned =
        throttle->count++ == 0 ? BURST : (now - throttle->updated_at) / SECONDS_EACH;
    throttle->allowance = fmin(throttle->allowance + earned, BURST);
    throttle->updated_at = now;
    const bool allows = throttle->allowance >= 1;
    throttle->allowance -= allows;
    return allows;
}
