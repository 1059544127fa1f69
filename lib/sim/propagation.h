// What a receiver hears on a simulated site.
#pragma once

#include "sim/building.h"
#include "stream/record.h"

enum { FULL_POWER = 4 };

// The anchors in reach of one spot, and their levels before fading.
typedef struct {
    const Building *building;
    uint64_t seed;
    Random noise;
    size_t count;
    double *levels;
    Reading *readings; // of the last poll; NaN where it was lost
    Reading *heard;    // the same without the lost ones
    size_t heard_count;
} Receiver;

void receiver_start(Receiver *receiver, const Building *building, uint64_t seed);
void receiver_free(Receiver *receiver);

// Anchors drift from one `day` to the next; each `visit` stands the receiver's bearer differently.
void receiver_move(Receiver *receiver, const Spot *spot, uint64_t day, uint64_t visit);

// Polls each anchor in reach once.
void receiver_poll(Receiver *receiver, int power);
