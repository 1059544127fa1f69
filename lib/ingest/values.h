// Turns the cells of tables and the values of JSON into labels and readings, and keeps what is
// needed to tell, at the end of a file, that they were not what they seemed.
#pragma once

#include "ingest/lookalikes.h"
#include "ingest/numbers.h"
#include "ingest/source.h"
#include "ingest/vocabulary.h"
#include "stream/record.h"

// The text that one row or record gives for each role.
typedef struct {
    uint64_t given; // a bit for each role
    Text of[ROLE_COUNT];
} Cells;

static inline bool is_given(const Cells *cells, int role) {
    return (cells->given >> role & 1) != 0;
}

static inline void give(Cells *cells, int role, Text text) {
    cells->given |= (uint64_t)1 << role;
    cells->of[role] = text;
}

typedef struct {
    size_t count;
    double lowest, highest;
} Range;

static inline void range_extend(Range *range, double value) {
    range->lowest = range->count == 0 || value < range->lowest ? value : range->lowest;
    range->highest = range->count == 0 || value > range->highest ? value : range->highest;
    range->count++;
}

typedef struct {
    size_t positive; // other than the usual marks for "not heard"
    Range heard;
} Tally;

// Zero it and call values_start().
typedef struct {
    const ImportSettings *settings;
    NumberStyle numbers;
    TimeForm time_form;
    Range t, x, y;
    size_t steps, tiny_steps; // between successive times
    size_t day_fractions;
    double last_t;

    bool has_geography, in_degrees, southern;
    int utm_zone;
    double first_longitude, first_latitude;

    Lookalikes *zones;   // or NULL
    double key_unit;     // metres, if a key such as x_cm gave one
    bool has_scale;      // the input states its unit
    size_t bare_entries; // anchors listed with no key for RSSI
    Tally tally;         // of values that are surely meant as RSSI
} Values;

void values_start(Values *values, const ImportSettings *settings);
void values_take_time_unit(Values *values, double seconds); // that a heading gives, or 0

// NaN if it is missing. The role is for the message.
bool values_number(Values *values, int role, Text text, double *number);
bool values_label(Values *values, Field field, Text text, Labels *labels);
bool values_labels(Values *values, const Cells *cells, Labels *labels);

// The number in dBm, or NaN if it means "not heard".
double values_dbm(const Values *values, Tally *tally, double number);
bool values_any_rssi(Values *values, Text text, double *dbm);

// Nearly every reading is from -10 to -99.
static inline bool values_rssi(Values *values, Text text, double *dbm) {
    const char *at = text.data;
    if (text.size == 3 && at[0] == '-' && at[1] > '0' && at[1] <= '9' && is_digit(at[2])) {
        *dbm = -(10 * (at[1] - '0') + at[2] - '0');
        if (*dbm != values->settings->unheard) {
            range_extend(&values->tally.heard, *dbm);
            return true;
        }
    }
    return values_any_rssi(values, text, dbm);
}

bool values_check(const Values *values); // after the last record
bool check_name(Text name);
bool check_anchor_name(Text name); // which must also serve as a key in JSON
