// Splits the lines of a table into cells.
#pragma once

#include "base/anchor.h"
#include "ingest/source.h"

#include <csv.h>

enum { COLUMN_LIMIT = ANCHOR_LIMIT + 256 };

// Zero it and set the separator. A space stands for any run of spaces.
typedef struct {
    char separator;
    Text *cells; // without their quotes, or else without padding
    size_t count;

    size_t capacity;
    struct csv_parser parser;
    bool has_parser, complete;
    Buffer unquoted;
} Rows;

// While a quote is open, reads on from `source`, unless that is NULL.
bool rows_split(Rows *rows, Text line, Source *source);
size_t rows_filled(const Rows *rows); // the count without empty cells at the end
void rows_free(Rows *rows);
