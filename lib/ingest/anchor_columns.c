#include "ingest/anchor_columns.h"

#include "stream/emit.h"

#include <math.h>

enum { LOUDEST_LIKELY = -15, WEAKEST_LIKELY = -130, ENOUGH_EVIDENCE = 100 };

bool anchor_columns_open(AnchorColumns *columns, Sheet *sheet) {
    columns->sheet = sheet;
    columns->items = NEW(AnchorColumn, sheet->column_count);
    columns->readings = NEW(Reading, sheet->column_count);
    for (size_t i = 0; i < sheet->column_count; i++) {
        const Column *column = &sheet->columns[i];
        const int role = column->meaning.role;
        if (role != ROLE_SIGNAL && role != ROLE_UNKNOWN) {
            continue;
        }
        const size_t known = columns->anchors.count;
        size_t index = 0;
        if (!check_anchor_name(column->heading)) {
            return false;
        }
        if (!anchor_add(&columns->anchors, heading_anchor(column->heading), &index)) {
            return fail("more columns than the limit of %d anchors; drop some with --ignore",
                        ANCHOR_LIMIT);
        }
        columns->repeats_anchor |= index < known;
        columns->any_sure |= role == ROLE_SIGNAL;
        columns->items[columns->count++] =
            (AnchorColumn){i, columns->anchors.items[index], .on_trial = role == ROLE_UNKNOWN};
    }
    return true;
}

static bool refuse(const AnchorColumns *columns, const AnchorColumn *item, const char *reason) {
    return fail("column '%.*s' %s; say what it is with --column FIELD=HEADING, --ignore HEADING "
                "or --anchor HEADING",
                SHOWN(columns->sheet->columns[item->column].heading), reason);
}

static bool check_likely(const AnchorColumns *columns, const AnchorColumn *item) {
    return item->tally.heard.count == 0 || 4 * item->unlikely < item->numbers ||
           refuse(columns, item, "has values unlike RSSI");
}

static bool try_cell(AnchorColumns *columns, AnchorColumn *item, Text cell, double *dbm) {
    Values *values = columns->sheet->values;
    double number = 0;
    *dbm = NAN;
    // What an unknown column holds says nothing of how the file writes its numbers.
    NumberStyle style = values->numbers;
    const NumberKind kind = number_parse(&style, cell, &number);
    item->has_text |= kind == NUMBER_TEXT;
    if (kind == NUMBER_UNCLEAR && (item->tally.heard.count > 0 || starts_with(cell, "-"))) {
        return false;
    }
    if (kind == NUMBER_READ) {
        const size_t positive = item->tally.positive;
        *dbm = values_dbm(values, &item->tally, number);
        const bool heard = !isnan(*dbm);
        const bool odd = item->tally.positive > positive || (!heard && number != floor(number));
        item->numbers += heard || odd;
        item->unlikely += odd || *dbm > LOUDEST_LIKELY || *dbm < WEAKEST_LIKELY;
        item->has_fraction |= heard && *dbm != floor(*dbm);
    }
    if (item->has_text && item->tally.heard.count > 0) {
        return fail("column '%.*s' mixes text with RSSI, on this line ('%.*s') and an earlier one; "
                    "correct the text, or --ignore the column",
                    SHOWN(columns->sheet->columns[item->column].heading), SHOWN(cell));
    }
    return item->numbers < ENOUGH_EVIDENCE || check_likely(columns, item);
}

static bool read_cell(AnchorColumns *columns, AnchorColumn *item, Text cell, double *dbm) {
    if (item->on_trial) {
        return try_cell(columns, item, cell, dbm);
    }
    if (!values_rssi(columns->sheet->values, cell, dbm)) {
        return fail("column '%.*s': %s, or --ignore the column",
                    SHOWN(columns->sheet->columns[item->column].heading), failure_message());
    }
    columns->sure_fractions |= !isnan(*dbm) && *dbm != (int)*dbm;
    return true;
}

bool anchor_columns_emit(AnchorColumns *columns, Buffer *out, const Labels *labels) {
    const Text *cells = columns->sheet->rows.cells;
    size_t count = 0;
    for (AnchorColumn *item = columns->items, *end = item + columns->count; item < end; item++) {
        double dbm = 0;
        if (cells[item->column].size == 0) {
            continue;
        }
        if (!read_cell(columns, item, cells[item->column], &dbm)) {
            return false;
        }
        if (!isnan(dbm)) {
            columns->readings[count++] = (Reading){item->anchor, dbm};
        }
    }
    if (!columns->repeats_anchor) {
        emit_scan(out, labels, columns->readings, count, 0);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        if (!merge_add(&columns->merge, columns->readings[i])) {
            return false;
        }
    }
    merge_emit(&columns->merge, out, labels);
    return true;
}

bool anchor_columns_close(AnchorColumns *columns) {
    Sheet *sheet = columns->sheet;
    Tally *sure = &sheet->values->tally;
    const bool has_place = sheet_has(sheet, FIELD_X) || sheet_has(sheet, ROLE_LONGITUDE) ||
                           sheet_has(sheet, FIELD_ZONE);
    size_t heard = 0, positive = 0;
    for (size_t i = 0; i < columns->count; i++) {
        const AnchorColumn *item = &columns->items[i];
        if (!item->on_trial) {
            continue;
        }
        if (!check_likely(columns, item)) {
            return false;
        }
        if (item->has_fraction && !has_place && sure->heard.count > 0 && !columns->sure_fractions) {
            return refuse(columns, item, "may be a coordinate");
        }
        heard += item->tally.heard.count;
        positive += item->has_text ? 0 : item->tally.positive;
        if (item->tally.heard.count == 0) {
            sheet->columns[item->column].meaning.role = ROLE_OTHER;
        }
    }
    if (columns->any_sure || heard > 0) {
        return true;
    }
    sure->positive += positive; // so that magnitudes are named as the cause
    return positive > 0 || sheet_has(sheet, ROLE_TYPE) ||
           fail("no column holds RSSI in dBm; name the anchors' columns with --anchor HEADING");
}

void anchor_columns_free(AnchorColumns *columns) {
    free(columns->items);
    free(columns->readings);
    names_free(&columns->anchors);
    merge_free(&columns->merge);
}
