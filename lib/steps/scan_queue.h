// Whole records, first in and first out. A zeroed ScanQueue is empty and ready.
#pragma once

#include "base/buffer.h"

typedef struct {
    Buffer bytes;
    size_t start;
    size_t count;
} ScanQueue;

typedef struct {
    uint64_t arrival;
    Text bytes; // valid until the next push
} QueuedScan;

void scan_queue_push(ScanQueue *queue, QueuedScan scan);
QueuedScan scan_queue_pop(ScanQueue *queue);
void scan_queue_free(ScanQueue *queue);
