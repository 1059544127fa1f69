// Slows a recording down to the pace at which it was made.
#pragma once

#include "base/output.h"
#include "stream/record.h"

// Zero it and set the factor. With 0 it never waits.
typedef struct {
    double factor;
    bool has_begun;
    double t;      // the latest of the stream
    double due_at; // when that was due, in steady_time()
} Pacer;

// Waits until the record is due, first flushing the output.
bool pacer_await(Pacer *pacer, const Record *record, Output *output);
