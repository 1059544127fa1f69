// What a user may say about the files to import. Zeroed settings read an ordinary file.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA } DecimalMark;

typedef enum {
    TIME_AUTO,
    TIME_SECONDS,
    TIME_MILLISECONDS,
    TIME_MICROSECONDS,
    TIME_NANOSECONDS,
    TIME_DAYS,
    TIME_DAY_FIRST,
    TIME_MONTH_FIRST,
} TimeForm;

// A column's role, as the user states it. The heading may hold the wildcards of a shell.
typedef struct {
    const char *heading;
    int role;
} Mapping;

typedef struct {
    const Mapping *mappings; // the first that matches counts
    size_t mapping_count;
    double unheard;
    bool magnitudes;
    int decimal; // a DecimalMark
    int time;    // a TimeForm
    int64_t utm_zone;
    int64_t device_level;
    double metres_per_unit;
} ImportSettings;
