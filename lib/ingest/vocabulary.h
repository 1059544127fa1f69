// What the heading of a column, or a key in JSON, says about the values under it.
#pragma once

#include "ingest/settings.h"
#include "stream/labels.h"

// A role below LABEL_COUNT is that Field. One column at most has each role below ROLE_COUNT.
enum {
    ROLE_ANCHOR = LABEL_COUNT,
    ROLE_RSSI,
    ROLE_LONGITUDE,
    ROLE_LATITUDE,
    ROLE_DATE,
    ROLE_SCALE,
    ROLE_TYPE,
    ROLE_STATUS,
    ROLE_RADIUS,
    ROLE_CONFIDENCE,
    ROLE_TRUTH, // and on, one for each label
    ROLE_COUNT = ROLE_TRUTH + LABEL_COUNT,
    ROLE_SIGNAL = ROLE_COUNT, // surely the readings of one anchor
    ROLE_UNKNOWN,             // the same, if its values agree
    ROLE_OTHER,               // surely not
    ROLE_IGNORED,             // as the user asked
};

enum { RANK_STATED = -1, RANK_EXACT };

#define SCALE_HEADING "metres_per_unit"
#define BIN_KEY "$bin" // in JSON, {"$bin": "00ff"} stands for bytes
#define TRUTH_PREFIX "truth_"
#define SIGNAL_PREFIX "rssi:" // marks any name as an anchor's

typedef struct {
    int role;
    int rank;    // among columns that claim a role, the lowest wins
    double unit; // in metres or seconds, if the heading gives one; else 0
} Meaning;

Meaning heading_meaning(const ImportSettings *settings, Text heading);
Text heading_anchor(Text heading); // the name, without SIGNAL_PREFIX

const char *role_name(int role); // for roles up to ROLE_TRUTH
int role_named(Text name);       // among those that a user may state; -1 if none

bool is_unit(Text cell, double *unit); // m, (cm), [dBm] and so on
bool is_summary(Text cell);            // what starts a row of totals

// Whether a list such as " one two " has the word, in any case.
bool is_listed(const char *list, Text word);
