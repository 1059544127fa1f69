// Holds packets back and gives them out in time order. Recordings that were joined end to end
// stay apart, even if their times overlap.
#pragma once

#include "stream/record.h"

typedef struct {
    size_t offset, size;
    size_t link; // device, power and anchor, numbered
    size_t take; // which of the joined recordings
    double t;
} HeldPacket;

// A zeroed TimeOrder is empty and ready.
typedef struct {
    Buffer bytes;
    HeldPacket *packets;
    size_t count, capacity;
    Names links;
    Buffer key;
    Record record;
} TimeOrder;

void time_order_add(TimeOrder *order, const Record *packet);
bool time_order_release(TimeOrder *order, RecordSink sink); // leaves it empty
void time_order_free(TimeOrder *order);
