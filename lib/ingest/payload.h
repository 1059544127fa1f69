// The JSON records and messages of other programs, as packets and scans.
#pragma once

#include "ingest/json_reader.h"
#include "ingest/message.h"

typedef struct {
    JsonReader *json;
    Values *values;
    Buffer *out;
    int64_t device_level;
    bool trusts_own_clock;
} Payloads;

// A beacon record or a FIND3 fingerprint; anything else is ignored. `message` may be NULL.
MessageKind payload_fingerprint(const Payloads *payloads, const Message *message,
                                json_object *record);

// A record with `rssi`: a number beside `anchor` or `mac`, or a map from anchor to number.
MessageKind payload_flat(const Payloads *payloads, json_object *record);

MessageKind payload_message(const Payloads *payloads, const Message *message);
bool payload_rssi(Values *values, json_object *value, double *dbm);
