// One MQTT message, live or from a log: a beacon record, FIND3, ESPresense or OpenMQTTGateway.
#pragma once

#include "base/buffer.h"

typedef struct {
    Text topic, payload;
    double t;      // when it was received, or NaN; used unless the payload has its own time
    bool retained; // and so old: never a reading
} Message;

typedef enum {
    MESSAGE_READING, // one packet or scan was appended; several scans for an array of records
    MESSAGE_IGNORED, // status, settings, no RSSI, retained
    MESSAGE_BAD,     // failure_message() says why, and never quotes the payload
} MessageKind;

// Zero it and set the options.
typedef struct {
    int64_t device_level;    // the topic level, from 1, that names a beacon record's device; 0: all
    bool trusts_own_clock;   // the time of receipt overrides the payload's
    struct JsonReader *json; // made on first use
} MessageParser;

// Appends to `out` only for MESSAGE_READING. No field but readings and labels is copied, so a
// secret such as ESPresense's `irk` goes no further.
MessageKind message_parse(MessageParser *parser, const Message *message, Buffer *out);
void message_parser_free(MessageParser *parser);

// ESPresense also names devices irk:KEY. This gives a name or topic with a short digest for each
// key, in `storage` if there was any. Pass a topic through it before showing it.
Text without_keys(Text name, Buffer *storage);
