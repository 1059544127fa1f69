#include "eval/table.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

// Streams are UTF-8 whatever the user's locale is.
static size_t shown_width(Text text) {
    static locale_t utf8;
    if (utf8 == NULL) {
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    }
    const locale_t before = uselocale(utf8);
    size_t width = 0;
    for (size_t at = 0; at < text.size;) {
        const Text rest = {text.data + at, text.size - at};
        wchar_t character = L'?';
        mbrtowc(&character, rest.data, rest.size, &(mbstate_t){0});
        width += (size_t)abs(wcwidth(character));
        at += larger(1, text_character_size(rest));
    }
    uselocale(before);
    return width;
}

void table_text(Table *table, Text text) {
    const size_t start = table->text.size;
    char *copy = buffer_extend(&table->text, text.size);
    if (text.size > 0) {
        text_make_printable(memcpy(copy, text.data, text.size), text.size);
    }
    RESERVE(table->cells, table->capacity, table->count + 1);
    table->cells[table->count++] =
        (TableCell){start, text.size, shown_width((Text){copy, text.size}), table->column++};
    table->column_count = larger(table->column_count, table->column);
}

void table_cell(Table *table, const char *format, ...) {
    char cell[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    table_text(table, text_of(cell));
}

void table_number(Table *table, const char *format, double number) {
    table_cell(table, isnan(number) ? "-" : format, number);
}

void table_end_row(Table *table) {
    if (table->column == 0) {
        table_text(table, text_of(""));
    }
    table->column = 0;
}

void table_finish(Table *table, Buffer *out) {
    size_t *widths = NEW(size_t, table->column_count);
    for (size_t i = 0; i < table->count; i++) {
        const TableCell *cell = &table->cells[i];
        widths[cell->column] = larger(widths[cell->column], cell->width);
    }
    size_t owed = 0; // spaces, written only if text follows on the line
    for (size_t i = 0; i < table->count; i++) {
        const TableCell *cell = &table->cells[i];
        const size_t slack = widths[cell->column] - cell->width;
        const bool left = cell->column < larger(1, table->left_columns);
        owed += left ? 0 : slack;
        if (cell->size > 0) {
            memset(buffer_extend(out, owed), ' ', owed);
            buffer_append(out, table->text.data + cell->start, cell->size);
            owed = 0;
        }
        owed += 2 + (left ? slack : 0);
        if (i + 1 == table->count || cell[1].column == 0) {
            buffer_append(out, "\n", 1);
            owed = 0;
        }
    }
    free(widths);
    free(table->cells);
    buffer_free(&table->text);
    *table = (Table){0};
}
