#include "stream/pacer.h"

#include "base/clock.h"

#include <poll.h>

static const double LONGEST_GAP = 60; // seconds; more lies between recordings, and is skipped

bool pacer_await(Pacer *pacer, const Record *record, Output *output) {
    if (pacer->factor == 0 || !has_label(&record->labels, FIELD_T)) {
        return true;
    }
    const double gap = record->labels.t - pacer->t;
    if (!pacer->has_begun || fabs(gap) > LONGEST_GAP) {
        *pacer = (Pacer){pacer->factor, true, record->labels.t, steady_time()};
    } else if (gap > 0) {
        pacer->t = record->labels.t;
        pacer->due_at += gap / pacer->factor;
    }
    while (steady_time() < pacer->due_at) {
        if (!output_flush(output)) {
            return false;
        }
        poll(NULL, 0, poll_milliseconds(pacer->due_at - steady_time()));
    }
    return true;
}
