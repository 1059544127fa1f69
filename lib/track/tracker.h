// Follows each device from fix to fix.
#pragma once

#include "base/roster.h"
#include "stream/spool.h"
#include "track/sighting.h"

typedef struct {
    double away;     // seconds of silence after which a device is away
    double interval; // seconds between a device's fixes that have no time; NaN to refuse those
    double metres_per_unit;
    bool positions_are_centres; // of the areas, as an image model gives them
} Tracking;

// Set the first two fields and zero the rest.
typedef struct {
    Tracking settings;
    Buffer *out;

    Roster *devices;
    Areas areas;
    double clock; // the latest time seen
    bool has_clock;
} Tracker;

// Answers a fix at once, and passes any other record on.
bool tracker_add(Tracker *tracker, const Record *record);

// Fails on what tracker_add() would fail on, so that a recording can be checked as it is read.
bool tracker_check(Tracker *tracker, const Record *record);

// Answers a whole checked recording, each fix with the help of the later ones too.
void tracker_smooth(Tracker *tracker, Spool *recording);
void tracker_free(Tracker *tracker);
