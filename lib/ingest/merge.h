// Gathers the readings of one scan, averaging an anchor that is listed more than once.
#pragma once

#include "stream/record.h"

// A zeroed Merge is empty and ready.
typedef struct {
    Names anchors;
    Reading *readings;
    size_t *counts;
    size_t reading_capacity, count_capacity;
} Merge;

bool merge_add(Merge *merge, Reading reading); // leaves out one that was not heard
void merge_emit(Merge *merge, Buffer *out, const Labels *labels);
void merge_clear(Merge *merge);
void merge_free(Merge *merge);
