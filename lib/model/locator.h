// Any model, from raw scans to fixes.
#pragma once

#include "model/batch.h"
#include "model/image_model.h"
#include "steps/imager.h"

// A zeroed Locator is ready for locator_load(), after which it must not move.
typedef struct {
    ModelFile file;
    Imager *imager;          // if the model's input is made of images
    ImageModel *image_model; // either this,
    Ensemble ensemble;       // or this
    ZoneMap zones;
    Batch batch;
    Buffer *out;
    size_t fix_count;
} Locator;

bool locator_load(Locator *locator); // from `file`, which the caller has read
bool locator_ignore(Locator *locator, Text anchor);
const Labels *locator_centroid(const Locator *locator);

// The stages that lead from scans to the model's input, first to last, with `between` after each.
void locator_list_steps(const Locator *locator, const char *between, Buffer *out);

// Fixes are appended to `out`, at the latest by locator_drain(); a record's bytes must last till
// then.
void locator_start(Locator *locator, bool with_belief, Buffer *out);
bool locator_add(Locator *locator, const Record *record);
bool locator_drain(void *locator);
bool locator_finish(Locator *locator); // also reports the scans that got no position
void locator_free(Locator *locator);
