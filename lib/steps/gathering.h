// The scan being gathered for one device at one power, and what is remembered between its scans.
#pragma once

#include "steps/windowing.h"
#include "stream/record.h"

typedef struct {
    Text name; // owned
    uint64_t hash;
    uint64_t follows; // hash of the anchor whose packet came before this one's last
    double sum;       // of the readings in the open scan
    size_t heard_count;
    bool is_present; // in the open scan, heard or lost
    double held;     // its value in the last scan that had it; NaN for none
    double heard_at; // NaN before the first timed packet
    double pace;     // usual seconds between its packets; 0 until known
} Source;

// Zero it, then call gathering_start().
typedef struct {
    const Windowing *settings;
    bool has_power;
    double power;

    Source *sources;
    size_t source_count, source_capacity;
    size_t name_bytes;
    size_t next_source; // where the search starts, since anchors tend to keep their order
    uint64_t last_hash;
    int orderliness; // positive while the anchors come in a fixed order, as polls do
    double pace;     // of all the anchors together; 0 until known
    bool has_closed; // a scan at this place

    size_t packet_count; // the rest belongs to the open scan
    size_t present_count;
    bool by_round;
    double start, end; // of the window
    double latest;     // NaN without times
    double origin[3], offset_sum[3];
    Buffer unknown_pairs;
    size_t unknown_count;
} Gathering;

// What closing a scan needs. The labels are the device's; time, power and position are replaced.
typedef struct {
    const Labels *labels;
    Buffer *out;
} ScanTarget;

void gathering_start(Gathering *gathering, const Windowing *settings, const Labels *labels);

typedef enum {
    IN_ORDER,
    SET_BACK,   // it is much older than the packets before it
    OTHERS_LOG, // and those were all of one other anchor, as when receivers' logs are joined
} Arrival;

// First closes the open scan if the packet belongs to another.
Arrival gathering_add(Gathering *gathering, const Record *packet, ScanTarget target);
void gathering_close(Gathering *gathering, ScanTarget target); // if a scan is open

// Whether the open scan is a round with a poll of every anchor that earlier rounds had.
bool gathering_round_is_complete(const Gathering *gathering);

// After a move or a jump in time, earlier readings say nothing about the present.
void gathering_forget(Gathering *gathering);
size_t gathering_bytes(const Gathering *gathering);
void gathering_free(Gathering *gathering);
