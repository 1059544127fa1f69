// Turns a broker's messages into a stream. The network is read even while the output is blocked,
// because a broker silently drops what a slow client leaves waiting.
#pragma once

#include "base/output.h"
#include "ingest/message.h"
#include "mqtt/broker.h"
#include "stream/pulse.h"

#define ESPRESENSE_STATUS "espresense/rooms/+/status"
#define GATEWAY_STATUS "+/+/LWT"

// Zero it, and set the broker's settings and topics, the parser's options and the limits.
typedef struct {
    Broker broker;
    MessageParser parser;
    Pulse pulse;
    size_t queue_limit; // bytes
    bool (*stop_requested)(void);

    Buffer queue;
    size_t ignored_count;
    Throttle bad, dropped, offline;
} Inbox;

bool inbox_connect(Inbox *inbox);
bool inbox_run(Inbox *inbox, Output *output); // until a limit or a stop request
void inbox_free(Inbox *inbox);
