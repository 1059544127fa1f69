// Groups packets into scans, for each device and power: the step of rssi-scan.
#pragma once

#include "stream/record.h"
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

typedef struct Windower Windower;

// Scans are appended to `out`. The scale tells a walk from a move between survey points.
Windower *windower_new(const Windowing *settings, double metres_per_unit, Buffer *out);

// Fails if the packets are too disordered to be grouped as they come. A stream with ticks is live
// and never fails.
bool windower_add(Windower *windower, const Record *packet);
void windower_tick(Windower *windower, double t);
void windower_finish(Windower *windower);
void windower_free(Windower *windower);
