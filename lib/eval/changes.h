// Room changes on walks. Each true change accounts for at most one change of the answer: the one
// that first brings it into the new room while the device is still there. All others are false.
#pragma once

#include "stream/record.h"

typedef struct {
    size_t scans, true_changes, followed, false_changes;
    double seconds;
    double delay; // summed over the followed changes
} ChangeCounts;

typedef struct {
    ChangeCounts counts;
    double t, entered_at;
    size_t truth, answer; // rooms; the answer is NOT_FOUND until there is one
    bool awaited;         // the answer has yet to follow the last true change
    bool moved_early;     // the answer changed, falsely so far, during this stay
} DeviceChanges;

// A zeroed Changes is empty and ready.
typedef struct {
    Names devices, rooms;
    DeviceChanges *by_device;
    size_t capacity;
} Changes;

// Ignores a fix without a time or a true zone.
void changes_add(Changes *changes, const Record *fix);
ChangeCounts changes_total(const Changes *changes);
double changes_mean_delay(const ChangeCounts *counts); // NaN if none was followed
void changes_free(Changes *changes);
