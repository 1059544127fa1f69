// Aligned tables for people. Cells are made printable and measured as a terminal shows them.
#pragma once

#include "base/buffer.h"

typedef struct {
    size_t start, size, width, column;
} TableCell;

// A zeroed Table is empty and ready.
typedef struct {
    size_t left_columns; // so many are set flush left, and always the first; the rest flush right
    Buffer text;
    TableCell *cells;
    size_t count, capacity;
    size_t column, column_count;
} Table;

void table_text(Table *table, Text text);
PRINTF_LIKE(2) void table_cell(Table *table, const char *format, ...);
void table_number(Table *table, const char *format, double number); // "-" for NaN
void table_end_row(Table *table);

// Appends the table to `out`, and frees it.
void table_finish(Table *table, Buffer *out);
void table_finish_html(Table *table, Buffer *out); // the first row and column are headings
