// Rows to records: scans from a wide table, packets from a long one, and exported fixes.
#include "ingest/anchor_columns.h"
#include "ingest/importer.h"
#include "stream/emit.h"
#include "stream/fix.h"

#include <math.h>

enum { NAMED_IN_NOTE = 8 };

static bool check_not_paired(const Sheet *sheet) {
    for (size_t i = 0; i < sheet->column_count; i++) {
        const Column *column = &sheet->columns[i];
        if (column->meaning.rank != RANK_STATED &&
            is_listed(" mac1 mac_1 mac?1 bssid1 bssid_1 bssid?1 ", column->heading)) {
            return fail("column '%.*s' starts pairs of address and RSSI; put each pair on its own "
                        "row, under the headings anchor and rssi",
                        SHOWN(column->heading));
        }
    }
    return true;
}

static bool has_signal_column(const Sheet *sheet, size_t wanted) {
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (sheet->columns[i].meaning.role == ROLE_SIGNAL && --wanted == 0) {
            return true;
        }
    }
    return false;
}

static bool settle_layout(Sheet *sheet) {
    if (sheet_has(sheet, ROLE_ANCHOR) && !sheet_has(sheet, ROLE_RSSI)) {
        const size_t floor = sheet->column_of[FIELD_FLOOR];
        if (has_signal_column(sheet, 2)) { // it may name the scanner, or be one more anchor
            Column *column = &sheet->columns[sheet->column_of[ROLE_ANCHOR]];
            sheet_assign(sheet, ROLE_ANCHOR, NOT_FOUND);
            column->meaning.role = ROLE_UNKNOWN;
        } else if (floor != NOT_FOUND && is_listed(" level ", sheet->columns[floor].heading)) {
            sheet_assign(sheet, FIELD_FLOOR, NOT_FOUND); // Android's word for RSSI
            sheet_assign(sheet, ROLE_RSSI, floor);
        } else {
            return fail("column '%.*s' names anchors, but none is headed rssi; give --column "
                        "rssi=HEADING, or --anchor HEADING if it is itself one",
                        SHOWN(sheet->columns[sheet->column_of[ROLE_ANCHOR]].heading));
        }
    }
    if (sheet_has(sheet, ROLE_RSSI) && !sheet_has(sheet, ROLE_ANCHOR)) {
        return fail("there is a column of RSSI, but none is headed anchor or mac; give --column "
                    "anchor=HEADING");
    }
    if (sheet_has(sheet, FIELD_X) && sheet_has(sheet, FIELD_Y)) {
        sheet_assign(sheet, ROLE_LONGITUDE, NOT_FOUND);
        sheet_assign(sheet, ROLE_LATITUDE, NOT_FOUND);
    }
    return sheet_has(sheet, ROLE_ANCHOR) || check_not_paired(sheet);
}

static bool read_packet(Importer *importer, const Cells *cells, const Labels *labels) {
    if (!is_given(cells, ROLE_ANCHOR)) {
        return fail("the row names no anchor; complete it or remove it");
    }
    char storage[MAC_DIGITS];
    Reading reading = {anchor_canonical(cells->of[ROLE_ANCHOR], storage), NAN};
    if (!check_anchor_name(reading.anchor) ||
        (is_given(cells, ROLE_RSSI) &&
         !values_rssi(&importer->values, cells->of[ROLE_RSSI], &reading.dbm))) {
        return false;
    }
    emit_packet(&importer->records, labels, reading);
    return true;
}

static bool read_optional(Values *values, const Cells *cells, int role, double *number) {
    *number = NAN;
    return !is_given(cells, role) || values_number(values, role, cells->of[role], number);
}

static bool read_fix(Importer *importer, const Cells *cells, const Labels *labels) {
    Values *values = &importer->values;
    Fix fix = {0};
    labels_copy(&fix.place, labels, PLACE_FIELDS);
    while (fix.status < STATUS_COUNT &&
           !(is_given(cells, ROLE_STATUS) &&
             text_is(cells->of[ROLE_STATUS], status_names[fix.status]))) {
        fix.status++;
    }
    bool ok = (fix.status < STATUS_COUNT ||
               fail("a fix needs the status ok, unknown, no-signal or away; correct it")) &&
              read_optional(values, cells, ROLE_RADIUS, &fix.radius) &&
              read_optional(values, cells, ROLE_CONFIDENCE, &fix.confidence);
    for (int field = 0; ok && field < LABEL_COUNT; field++) {
        ok = !is_given(cells, ROLE_TRUTH + field) ||
             values_label(values, (Field)field, cells->of[ROLE_TRUTH + field], &fix.truth);
    }
    if (ok) {
        emit_fix(&importer->records, &fix, labels, false, 0);
    }
    return ok;
}

static bool read_row(Importer *importer, Sheet *sheet, AnchorColumns *anchors, bool *wide) {
    const Cells *cells = &sheet->cells;
    Labels labels;
    double scale = sheet->metres_per_unit;
    if (!values_labels(&importer->values, cells, &labels) ||
        (is_given(cells, ROLE_SCALE) && !read_optional(sheet->values, cells, ROLE_SCALE, &scale)) ||
        (scale != 0 && !importer_take_scale(importer, scale))) {
        return false;
    }
    importer->count++;
    const Text type = is_given(cells, ROLE_TYPE) ? cells->of[ROLE_TYPE] : (Text){0};
    if (text_is(type, "fix") && sheet_has(sheet, ROLE_STATUS)) {
        return read_fix(importer, cells, &labels);
    }
    if (sheet_has(sheet, ROLE_ANCHOR) && (is_given(cells, ROLE_ANCHOR) || !text_is(type, "scan"))) {
        return read_packet(importer, cells, &labels);
    }
    *wide = true;
    return anchor_columns_emit(anchors, &importer->records, &labels);
}

static void note_columns(Importer *importer, const Sheet *sheet, int role, const char *what) {
    Buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const Column *column = &sheet->columns[i];
        if (column->meaning.role == role && column->heading.size > 0 && count++ < NAMED_IN_NOTE) {
            buffer_printf(&list, "%s%.*s", count > 1 ? ", " : "", SHOWN(column->heading));
        }
    }
    if (count > NAMED_IN_NOTE) {
        buffer_printf(&list, " and %zu more", count - NAMED_IN_NOTE);
    }
    if (count > 0) {
        importer_note(importer, "%s: %s", what, list.data);
    }
    buffer_free(&list);
}

bool import_table(Importer *importer) {
    Sheet sheet = {0};
    AnchorColumns anchors = {0};
    bool wide = false;
    bool ok = sheet_open(&sheet, importer->source, &importer->values) && settle_layout(&sheet) &&
              anchor_columns_open(&anchors, &sheet);
    while (ok && sheet_next(&sheet)) {
        ok = read_row(importer, &sheet, &anchors, &wide);
    }
    if (ok && !sheet.failed) {
        importer->source->cursor.line = 0; // what follows concerns the whole file
        ok = !wide || anchor_columns_close(&anchors);
        for (size_t i = 0; !wide && i < anchors.count; i++) {
            sheet.columns[anchors.items[i].column].meaning.role = ROLE_OTHER;
        }
        if (sheet.skipped > 0) {
            importer_note(importer, "lines skipped as titles, units or remarks: %zu",
                          sheet.skipped);
        }
        note_columns(importer, &sheet, ROLE_OTHER, "columns left out");
        note_columns(importer, &sheet, ROLE_UNKNOWN, "columns taken for anchors by their values");
    }
    ok = ok && !sheet.failed;
    anchor_columns_free(&anchors);
    sheet_free(&sheet);
    return ok;
}
