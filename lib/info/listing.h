// Lists of JSON objects as tables for people.
#pragma once

#include "base/buffer.h"

#include <json.h>

typedef struct {
    const char *key, *title;
    const char *format; // of a number; NULL for text
    double factor;      // 0 for none
} ListingColumn;

// `columns` ends in {0}. Leaves out the columns that no row has, and the rows past `most`.
void listing_print(json_object *rows, const ListingColumn *columns, size_t most, Buffer *out);

size_t json_length(json_object *array); // 0 for NULL
Text json_text(json_object *value);
