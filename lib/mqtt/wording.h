// What is published about a fix: topics, identifiers and JSON. All of these append.
#pragma once

#include "stream/record.h"

// One topic level for any name. Distinct names give distinct levels, free of / + # and controls.
void write_level(Buffer *out, Text name);

void write_fix_json(Buffer *out, const Record *fix);

// The state of Home Assistant's sensor.
#define ROOM_UNKNOWN "unknown"
#define ROOM_AWAY "not_home"
void write_room(Buffer *out, const Record *fix);

// The retained message that makes Home Assistant show the device's room.
void write_discovery(Buffer *topic, Buffer *payload, const char *discovery_prefix,
                     const char *prefix, Text device);

// PREFIX/DEVICE/LEAF, which replaces the buffer's contents.
const char *device_topic(Buffer *topic, const char *prefix, Text device, const char *leaf);
const char *status_topic(Buffer *topic, const char *prefix);
