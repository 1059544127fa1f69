// The clocks of live sources. Stages behind them go by the stream's own times.
#pragma once

#include <math.h>
#include <time.h>

static inline double clock_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double unix_time(void) {
    return clock_seconds(CLOCK_REALTIME);
}

// For time-outs: it does not jump when the date is set.
static inline double steady_time(void) {
    return clock_seconds(CLOCK_MONOTONIC);
}

// A time-out for poll(), rounded up so that the wait is never too short.
static inline int poll_milliseconds(double seconds) {
    return (int)ceil(1000 * fmin(fmax(seconds, 0), 3600));
}
