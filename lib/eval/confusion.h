// Counts how often each true zone, point or floor got each answer.
#pragma once

#include "base/natural_order.h"
#include "stream/labels.h"

typedef struct {
    size_t truth;
    size_t answer; // NOT_FOUND when none was given
    size_t count;
} ConfusionCell;

// A zeroed Confusion is empty and ready.
typedef struct {
    Names names;
    Names pairs; // numbers the cells
    ConfusionCell *cells;
    size_t capacity;
    size_t total, answered, hits;
} Confusion;

// Does nothing unless the truth has this label. Returns whether the answer was right.
bool confusion_add(Confusion *confusion, Field field, const Labels *truth, const Labels *answer);

// Puts names and cells in reading order. Nothing may be added afterwards.
void confusion_sort(Confusion *confusion);

// The share of right answers among all scans with a truth. NaN if no answer names this label.
double confusion_hit_rate(const Confusion *confusion);

// Rows are truths. Columns are answers, and then one for no answer. The caller frees it.
size_t *confusion_matrix(const Confusion *confusion);
void confusion_free(Confusion *confusion);
