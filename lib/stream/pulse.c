#include "stream/pulse.h"

#include "base/clock.h"
#include "stream/emit.h"

void pulse_start(Pulse *pulse) {
    pulse->deadline = pulse->duration > 0 ? steady_time() + pulse->duration : INFINITY;
    pulse->second = NAN; // a tick comes first, and marks the stream as live
}

void pulse_beat(Pulse *pulse, double now, Buffer *out) {
    if (floor(now) != pulse->second) {
        pulse->second = floor(now);
        emit_tick(out, pulse->second);
    }
}

double pulse_wait(const Pulse *pulse) {
    return fmin(fmin(pulse->second + 1 - unix_time(), 1), pulse->deadline - steady_time());
}

bool pulse_is_over(const Pulse *pulse) {
    return (pulse->count > 0 && pulse->written >= pulse->count) || steady_time() >= pulse->deadline;
}
