// How packets become scans: the settings that rssi-scan saves in the head.
#pragma once

#include "stream/value.h"

typedef enum { BY_AUTO, BY_WINDOW, BY_ROUND } Grouping;
extern const char *const grouping_names[];

#define SHORTEST_WINDOW 0.001
#define LONGEST_WINDOW 86400

typedef struct {
    Grouping by;
    double window; // seconds
    double hold;   // seconds; NaN follows each anchor's own pace
} Windowing;

extern const Windowing default_windowing;

void windowing_pack(Buffer *fitted, const Windowing *settings);
bool windowing_load(Windowing *settings, const Value *fitted);
