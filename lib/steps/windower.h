// Groups packets into scans, for each device and power: the step of rssi-scan.
#pragma once

#include "steps/windowing.h"
#include "stream/record.h"

typedef struct Windower Windower;

// Scans are appended to `out`. The scale tells a walk from a move between survey points.
Windower *windower_new(const Windowing *settings, double metres_per_unit, Buffer *out);

// Fails if the packets are too disordered to be grouped as they come. A stream with ticks is live
// and never fails.
bool windower_add(Windower *windower, const Record *packet);
void windower_tick(Windower *windower, double t);
void windower_finish(Windower *windower);
void windower_free(Windower *windower);
