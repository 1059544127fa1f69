// Publishes fixes, and keeps Home Assistant's sensors current for the devices that were named.
#pragma once

#include "mqtt/broker.h"
#include "stream/record.h"

typedef struct {
    Buffer room, attributes; // as last published, or to be once the broker is back
    double placed_at;        // its last fix that heard anything, or the stream's start
    bool has_fix;
} Sensor;

// Zero it and fill in the first part.
typedef struct {
    Broker broker;
    const char *prefix;
    const char *discovery_prefix; // NULL for no Home Assistant
    double away;                  // seconds
    bool is_tracked;              // loc-track says when a device is away

    Names devices; // as the user spelled them; none means all, and no sensors
    Names keys;    // the same, with MAC addresses in one spelling
    Sensor *sensors;
    Buffer will_topic, topic, payload;
    double clock;
    bool has_probed;
    size_t lost_count;
} Outbox;

void outbox_name_device(Outbox *outbox, Text name);
bool outbox_connect(Outbox *outbox);
void outbox_add(Outbox *outbox, const Record *record); // a fix or a tick
bool outbox_finish(Outbox *outbox);                    // waits until the broker has everything
void outbox_free(Outbox *outbox);
