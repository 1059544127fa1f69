// A table as people save one: finds its header, gives each column a role, and yields its rows.
#pragma once

#include "ingest/rows.h"
#include "ingest/values.h"

typedef struct {
    Text heading;
    Meaning meaning;
} Column;

// Zero it before sheet_open(), and free it whether or not that succeeds.
typedef struct {
    Source *source;
    Values *values;
    Column *columns;
    size_t column_count;
    size_t column_of[ROLE_COUNT]; // or NOT_FOUND
    double metres_per_unit;       // if the headings give a unit; else 0
    size_t skipped;               // lines with text that are not rows

    Rows rows;   // the current row, with a cell for each column
    Cells cells; // those of its cells that have a role and are not empty
    size_t row_count;
    bool failed;

    int roles[ROLE_COUNT]; // those that have a column
    size_t role_count;
    size_t needed; // cells that a row must have
    Names headings;
    Buffer unguarded[ROLE_COUNT];
} Sheet;

bool sheet_open(Sheet *sheet, Source *source, Values *values);
bool sheet_next(Sheet *sheet); // false at the end, and on failure, which sets `failed`
void sheet_free(Sheet *sheet);

static inline bool sheet_has(const Sheet *sheet, int role) {
    return sheet->column_of[role] != NOT_FOUND;
}

// Gives the role to another column, or to none (NOT_FOUND).
void sheet_assign(Sheet *sheet, int role, size_t column);
