// The frame of a stage that fits a step and then applies it, or applies a saved one with --from.
#pragma once

#include "cli/stage.h"
#include "steps/transform.h"

#define FROM_OPTION(target)                                                                        \
    {                                                                                              \
        "from", "MODEL", "apply the step saved in MODEL instead of fitting one",                   \
            .text = (target), .unrecorded = true                                                   \
    }

// Copies, packed, what this stage fitted for the model at `path`.
bool stage_saved_step(const Stage *stage, const char *path, Buffer *fitted);

typedef struct {
    const TransformKind *kind;
    bool (*observe)(void *fitter, const Record *scan); // NULL if nothing is learned from the input
    bool (*pack)(void *fitter, Buffer *fitted);        // after the last scan
    void *fitter;
    bool first_scan_only; // is observed, so that the rest need not be held back
} Fitting;

// Runs the whole stage after stage_start(): adds `features` to each scan and passes the rest on.
// Records are held back only if `from` is NULL and there is something to observe.
bool stage_run_transform(Stage *stage, const Fitting *fitting, const char *from);
