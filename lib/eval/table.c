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
    if (isnan(number)) {
        table_text(table, text_of("-"));
    } else {
        table_cell(table, format, number);
    }
}

void table_end_row(Table *table) {
    if (table->column == 0) {
        table_text(table, text_of(""));
    }
    table->column = 0;
}

static void table_free(Table *table) {
    free(table->cells);
    buffer_free(&table->text);
    *table = (Table){0};
}

static bool ends_row(const Table *table, size_t index) {
    return index + 1 == table->count || table->cells[index + 1].column == 0;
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
        if (ends_row(table, i)) {
            buffer_append(out, "\n", 1);
            owed = 0;
        }
    }
    free(widths);
    table_free(table);
}

void table_finish_html(Table *table, Buffer *out) {
    buffer_printf(out, "<table>\n");
    for (size_t i = 0; i < table->count; i++) {
        const TableCell *cell = &table->cells[i];
        const char *tag = cell->column == 0 || cell->column == i ? "th" : "td";
        buffer_printf(out, "%s<%s>", cell->column == 0 ? "<tr>" : "", tag);
        for (size_t at = cell->start; at < cell->start + cell->size; at++) {
            const char byte = table->text.data[at];
            buffer_printf(out, strchr("<>&\"'", byte) != NULL ? "&#%d;" : "%c", byte);
        }
        buffer_printf(out, "</%s>%s", tag, ends_row(table, i) ? "</tr>\n" : "");
    }
    buffer_printf(out, "</table>\n");
    table_free(table);
}
