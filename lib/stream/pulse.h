// The heartbeat and the limits of a capture: a tick each second, and when to stop.
#pragma once

#include "base/buffer.h"

// Zero it, set the limits that apply, and call pulse_start().
typedef struct {
    double duration; // seconds; 0 for no limit
    int64_t count;   // readings; 0 for no limit
    int64_t written; // counted by the capture
    double deadline;
    double second; // of the last tick
} Pulse;

void pulse_start(Pulse *pulse);

// Appends a tick if `now`, in Unix seconds, has entered another second.
void pulse_beat(Pulse *pulse, double now, Buffer *out);
double pulse_wait(const Pulse *pulse); // seconds until the next tick or the deadline
bool pulse_is_over(const Pulse *pulse);

#define PULSE_OPTIONS(pulse)                                                                       \
    {"duration",     "SECONDS",     "stop after this long", .number = &(pulse).duration,           \
     .lowest = 1e-3, .highest = 1e9},                                                              \
    {                                                                                              \
        "count", "N", "stop after N readings", .integer = &(pulse).count, .lowest = 1,             \
                                               .highest = 1e15                                     \
    }
