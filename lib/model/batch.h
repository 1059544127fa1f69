// Scans that wait to be answered together, and the records that lie between them.
#pragma once

#include "model/ensemble.h"
#include "model/zone_map.h"

typedef struct {
    Labels labels;
    size_t first_heard;
    bool silent;
    size_t carried_start, pairs_start, carried_end; // records before it, then its unknown pairs
    size_t pair_count;
} Waiting;

// Set the first four fields, zero the rest, and call batch_start().
typedef struct {
    Ensemble *ensemble;
    const ZoneMap *zones;
    bool with_belief;
    bool fills_ignored;

    size_t count, capacity;
    Waiting *waiting;
    Fingerprint *prints;
    float *features, *spare;
    Fix *fixes;
    Heard *heard;
    size_t heard_count, heard_capacity;
    Buffer carried;
    size_t silent_count; // so far
} Batch;

void batch_start(Batch *batch);

// The scan's bytes must last until batch_answer(), which is due once the batch is full.
bool batch_add(Batch *batch, const Record *scan, bool carries_unknown_fields);
void batch_pass(Batch *batch, const Record *record);
void batch_answer(Batch *batch, Buffer *out);
void batch_free(Batch *batch);
