#include "ingest/rows.h"

enum { PARSER_GROWTH = 1 << 20 };

static bool too_wide(void) {
    return fail("more columns than the limit of %d anchors; use a long table, with the columns "
                "anchor and rssi",
                ANCHOR_LIMIT);
}

// Most lines need no more than this. Returns false at the first cell that opens with a quote.
static bool split_plain(Rows *rows, Text line) {
    RESERVE(rows->cells, rows->capacity, smaller(line.size, COLUMN_LIMIT) + 1);
    const char separator = rows->separator;
    const char *end = line.data + line.size;
    Text *cell = rows->cells;
    const Text *last = cell + COLUMN_LIMIT;
    for (const char *at = line.data; cell <= last; at++) {
        const char *start = at;
        while (at < end && *at != separator) {
            at++;
        }
        *cell = (Text){start, (size_t)(at - start)};
        if (at > start && (*start <= '"' || at[-1] <= ' ')) {
            *cell = trimmed(*cell);
            if (starts_with(*cell, "\"")) {
                return false;
            }
        }
        cell += separator != ' ' || cell->size > 0;
        if (at == end) {
            break;
        }
    }
    rows->count = (size_t)(cell - rows->cells);
    return true;
}

static void take_cell(void *data, size_t size, void *context) {
    Rows *rows = context;
    if (rows->count <= COLUMN_LIMIT && (size > 0 || rows->separator != ' ')) {
        RESERVE(rows->cells, rows->capacity, rows->count + 1);
        rows->cells[rows->count++].size = size;
        buffer_append(&rows->unquoted, data, size);
    }
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((Rows *)context)->complete = true;
}

static bool feed(Rows *rows, Text text) {
    return csv_parse(&rows->parser, text.data, text.size, take_cell, end_row, rows) == text.size ||
           fail("a quote inside a cell; double it, and put the whole cell in quotes");
}

static bool split_quoted(Rows *rows, Text line, Source *source) {
    if (!rows->has_parser) {
        rows->has_parser = csv_init(&rows->parser, CSV_STRICT) == 0;
        csv_set_blk_size(&rows->parser, PARSER_GROWTH);
    }
    csv_set_delim(&rows->parser, (unsigned char)rows->separator);
    rows->count = rows->unquoted.size = 0;
    rows->complete = false;
    const size_t first_line = source != NULL ? source->cursor.line : 0;
    for (size_t total = line.size; feed(rows, line) && feed(rows, text_of("\n"));
         total += line.size + 1) {
        if (rows->complete) {
            const char *at = buffer_extend(&rows->unquoted, 0) - rows->unquoted.size;
            for (size_t i = 0; i < rows->count; at += rows->cells[i++].size) {
                rows->cells[i].data = at;
            }
            return true;
        }
        if (source == NULL || total > RECORD_SIZE_LIMIT ||
            !source_line(source, &source->cursor, &line)) {
            if (source == NULL || !source->failed) {
                failure_set("the quote on line %zu is never closed; close it", first_line);
            }
            break;
        }
    }
    csv_fini(&rows->parser, NULL, NULL, NULL);
    return false;
}

bool rows_split(Rows *rows, Text line, Source *source) {
    return (split_plain(rows, line) || split_quoted(rows, line, source)) &&
           (rows->count <= COLUMN_LIMIT || too_wide());
}

size_t rows_filled(const Rows *rows) {
    size_t count = rows->count;
    while (count > 0 && rows->cells[count - 1].size == 0) {
        count--;
    }
    return count;
}

void rows_free(Rows *rows) {
    if (rows->has_parser) {
        csv_free(&rows->parser);
    }
    free(rows->cells);
    buffer_free(&rows->unquoted);
}
