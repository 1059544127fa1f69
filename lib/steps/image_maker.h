// Turns queued scans into one image record, which keeps them under `scans`.
#pragma once

#include "steps/canvas.h"
#include "steps/scan_queue.h"

typedef struct {
    Canvas canvas;
    Buffer kept, bytes;
    Record scan, image;
    size_t made, padded, borrowed; // images; those with a short power; those with a missing one
} ImageMaker;

// Takes up to an image's worth from the queue of each power, not all of which may be empty.
bool image_maker_run(ImageMaker *maker, ScanQueue queues[POWER_LIMIT], RecordSink sink);
void image_maker_free(ImageMaker *maker);
