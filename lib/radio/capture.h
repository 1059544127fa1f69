// Turns a module's traffic into packets, by polling anchors or by listening.
#pragma once

#include "base/output.h"
#include "radio/anchors.h"
#include "stream/labels.h"
#include "stream/pulse.h"

typedef struct {
    bool listens;
    Module module;
    Anchors anchors; // discovered if there are none
    int powers[HIGHEST_POWER + 1];
    size_t power_count;
    int64_t readings;     // rounds at each power in a series
    int64_t series_limit; // 0 for none
    const char *device;   // NULL for the module's address

    Pulse pulse;
    bool (*stop_requested)(void);

    Output *output; // NULL until it runs
    Labels labels;
    char address[ADDRESS_TEXT_SIZE];
    double discovery_at;
    bool output_failed;
    bool changed_local_power;
    uint64_t local_power;
} Capture;

bool capture_set_powers(Capture *capture, const char *list); // such as 0,2,4

// Opens the port and checks what is on it, before there is any output to leave behind.
bool capture_connect(Capture *capture);

// Runs until a limit, a stop request or a failure. Leaves every module at the power that it had.
bool capture_run(Capture *capture, Output *output);
void capture_free(Capture *capture);

// The two modes, and what they share.
Wait polling_connect(Capture *capture);
Wait polling_run(Capture *capture);
Wait listening_connect(Capture *capture);
Wait listening_run(Capture *capture);
void capture_write(Capture *capture, const char *anchor, double dbm);
