#include "info/listing.h"

#include "eval/table.h"

#include <math.h>

size_t json_length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

Text json_text(json_object *value) {
    return json_object_is_type(value, json_type_string)
               ? (Text){json_object_get_string(value), (size_t)json_object_get_string_len(value)}
               : text_of("");
}

static json_object *cell_of(json_object *rows, size_t row, const ListingColumn *column) {
    return json_object_object_get(json_object_array_get_idx(rows, row), column->key);
}

static bool is_used(json_object *rows, size_t count, const ListingColumn *column) {
    for (size_t row = 0; row < count; row++) {
        if (cell_of(rows, row, column) != NULL) {
            return true;
        }
    }
    return false;
}

static void print_cell(Table *table, json_object *cell, const ListingColumn *column) {
    if (column->format == NULL) {
        table_text(table, json_text(cell));
    } else {
        const double factor = column->factor != 0 ? column->factor : 1;
        table_number(table, column->format,
                     cell != NULL ? factor * json_object_get_double(cell) : NAN);
    }
}

void listing_print(json_object *rows, const ListingColumn *columns, size_t most, Buffer *out) {
    const size_t count = smaller(json_length(rows), most);
    if (count == 0) {
        return;
    }
    Table table = {0};
    while (columns[table.left_columns].key != NULL && columns[table.left_columns].format == NULL) {
        table.left_columns++;
    }
    for (size_t line = 0; line <= count; line++) {
        for (const ListingColumn *column = columns; column->key != NULL; column++) {
            if (line == 0 && is_used(rows, count, column)) {
                table_text(&table, text_of(column->title));
            } else if (is_used(rows, count, column)) {
                print_cell(&table, cell_of(rows, line - 1, column), column);
            }
        }
        table_end_row(&table);
    }
    buffer_append(out, "\n", 1);
    table_finish(&table, out);
    if (count < json_length(rows)) {
        buffer_printf(out, "and %zu more; --json has them all\n", json_length(rows) - count);
    }
}
