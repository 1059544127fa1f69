// Where a device's packets say that it is, so that no scan mixes two places of a survey.
#pragma once

#include "stream/labels.h"

typedef struct {
    Labels labels; // of its last packet; point and zone are owned
    double arrived_at;
    size_t packets_here; // in a row with exactly these coordinates
} Whereabouts;

// On a walk the coordinates creep; between survey points they stay for `rest` seconds and jump.
bool whereabouts_is_elsewhere(const Whereabouts *where, const Labels *now, double metres_per_unit,
                              double rest);
void whereabouts_arrive(Whereabouts *where, const Labels *now, Text device); // borrows `device`
void whereabouts_follow(Whereabouts *where, const Labels *now);              // for every packet
void whereabouts_free(Whereabouts *where);
