#include "ingest/sheet.h"

#include "ingest/guard.h"
#include "ingest/header.h"

void sheet_assign(Sheet *sheet, int role, size_t column) {
    if (sheet_has(sheet, role)) {
        sheet->columns[sheet->column_of[role]].meaning.role = ROLE_OTHER;
    }
    sheet->column_of[role] = column;
    if (column != NOT_FOUND) {
        sheet->columns[column].meaning.role = role;
    }
    sheet->role_count = 0;
    for (int other = 0; other < ROLE_COUNT; other++) {
        if (sheet_has(sheet, other)) {
            sheet->roles[sheet->role_count++] = other;
        }
    }
}

static bool claim_role(Sheet *sheet, size_t index) {
    Column *column = &sheet->columns[index];
    const int role = column->meaning.role;
    if (sheet_has(sheet, role)) {
        const Column *rival = &sheet->columns[sheet->column_of[role]];
        const int rank = column->meaning.rank, rival_rank = rival->meaning.rank;
        // Of a MAC and a gateway, either may be the one that stands still.
        const bool both_loose = role == ROLE_ANCHOR && rank > RANK_EXACT && rival_rank > RANK_EXACT;
        if (rank == rival_rank || both_loose) {
            return fail("columns '%.*s' and '%.*s' could both be %s; rename one, or choose with "
                        "--column %s=HEADING",
                        SHOWN(rival->heading), SHOWN(column->heading), role_name(role),
                        role_name(role));
        }
        if (rank > rival_rank) {
            column->meaning.role = ROLE_OTHER;
            return true;
        }
    }
    sheet_assign(sheet, role, index);
    return true;
}

static bool check_mappings(const Sheet *sheet) {
    const ImportSettings *settings = sheet->values->settings;
    for (size_t i = 0; i < settings->mapping_count; i++) {
        const Mapping *mapping = &settings->mappings[i];
        if (mapping->role < ROLE_COUNT &&
            (!sheet_has(sheet, mapping->role) ||
             sheet->columns[sheet->column_of[mapping->role]].meaning.rank != RANK_STATED)) {
            return fail("no column is headed '%s'; check --column", mapping->heading);
        }
    }
    return true;
}

static bool apply_units(Sheet *sheet) {
    for (int role = FIELD_X; role <= FIELD_Z; role++) {
        const double unit =
            sheet_has(sheet, role) ? sheet->columns[sheet->column_of[role]].meaning.unit : 0;
        if (unit != 0 && sheet->metres_per_unit != 0 && unit != sheet->metres_per_unit) {
            return fail("x, y and z are in different units; convert them to one");
        }
        sheet->metres_per_unit = unit != 0 ? unit : sheet->metres_per_unit;
    }
    if (sheet_has(sheet, FIELD_T)) {
        values_take_time_unit(sheet->values,
                              sheet->columns[sheet->column_of[FIELD_T]].meaning.unit);
    }
    return true;
}

bool sheet_open(Sheet *sheet, Source *source, Values *values) {
    sheet->source = source;
    sheet->values = values;
    for (int role = 0; role < ROLE_COUNT; role++) {
        sheet->column_of[role] = NOT_FOUND;
    }
    if (!header_find(source, values->settings, &sheet->rows, &sheet->skipped)) {
        return false;
    }
    values->numbers.comma_is_usual = sheet->rows.separator == ';';
    sheet->column_count = sheet->rows.count;
    sheet->needed = rows_filled(&sheet->rows);
    sheet->columns = NEW(Column, sheet->column_count);
    for (size_t i = 0; i < sheet->column_count; i++) {
        const Text heading = guard_remove(sheet->rows.cells[i], &sheet->unguarded[0]);
        const size_t index = names_add(&sheet->headings, heading);
        sheet->columns[i] =
            (Column){sheet->headings.items[index], heading_meaning(values->settings, heading)};
        if (sheet->columns[i].meaning.role < ROLE_COUNT && !claim_role(sheet, i)) {
            return false;
        }
    }
    return check_mappings(sheet) && apply_units(sheet);
}

static bool repeats_header(Sheet *sheet) {
    const Rows *rows = &sheet->rows;
    for (size_t i = 0; i < sheet->needed; i++) {
        Text cell = rows->cells[i];
        if (i == 0 && starts_with(cell, "\xEF\xBB\xBF")) {
            cell = text_after(cell, 3);
        }
        if (!text_equals(guard_remove(cell, &sheet->unguarded[0]), sheet->columns[i].heading)) {
            return false;
        }
    }
    return true;
}

static bool gives_units(Sheet *sheet) {
    if (sheet->row_count > 0 || !is_units_row(&sheet->rows)) {
        return false;
    }
    // A scan that heard nothing in a room called "m" is no row of units.
    bool under_numbers = false;
    for (size_t i = 0; i < sheet->needed; i++) {
        const int role = sheet->columns[i].meaning.role;
        const bool is_text =
            role == ROLE_ANCHOR || (role < LABEL_COUNT && label_is_text((Field)role));
        under_numbers |= !is_text && sheet->rows.cells[i].size > 0;
    }
    for (size_t i = 0; under_numbers && i < sheet->needed; i++) {
        double unit = 0;
        if (is_unit(sheet->rows.cells[i], &unit) && unit != 0) {
            sheet->columns[i].meaning.unit = unit;
        }
    }
    return under_numbers;
}

typedef enum { LINE_ROW, LINE_EMPTY, LINE_REMARK, LINE_FAILED } Line;

static Line read_line(Sheet *sheet, Text line) {
    Rows *rows = &sheet->rows;
    if (!rows_split(rows, line, sheet->source)) {
        return LINE_FAILED;
    }
    size_t first = 0;
    while (first < rows->count && rows->cells[first].size == 0) {
        first++;
    }
    if (first == rows->count) {
        return LINE_EMPTY;
    }
    const Text opening = rows->cells[first];
    const bool misfit = rows->count < sheet->needed || (rows->count > sheet->column_count &&
                                                        rows_filled(rows) > sheet->column_count);
    if ((misfit || rows_filled(rows) == 1) && (opening.data[0] == '#' || opening.data[0] == '`')) {
        return LINE_REMARK;
    }
    if (misfit) {
        failure_set("%zu cells under %zu headings; %s", rows->count, sheet->column_count,
                    rows->count < sheet->needed
                        ? "the line is cut or is no row, so complete or remove it"
                        : "put a cell that holds the separator in quotes");
        return LINE_FAILED;
    }
    if (repeats_header(sheet)) {
        return LINE_REMARK;
    }
    if (gives_units(sheet)) {
        return apply_units(sheet) ? LINE_REMARK : LINE_FAILED;
    }
    if (is_summary(opening)) {
        failure_set("'%.*s' starts a row of totals, which is no reading; remove it",
                    SHOWN(opening));
        return LINE_FAILED;
    }
    return LINE_ROW;
}

bool sheet_next(Sheet *sheet) {
    Line kind = LINE_EMPTY;
    Text line;
    while (kind != LINE_ROW) {
        if (!source_line(sheet->source, &sheet->source->cursor, &line)) {
            sheet->failed = sheet->source->failed;
            return false;
        }
        kind = read_line(sheet, line);
        sheet->skipped += kind == LINE_REMARK;
        if (kind == LINE_FAILED) {
            sheet->failed = true;
            return false;
        }
    }
    sheet->cells.given = 0;
    for (size_t i = 0; i < sheet->role_count; i++) {
        const int role = sheet->roles[i];
        const Text cell = sheet->rows.cells[sheet->column_of[role]];
        if (cell.size > 0) {
            give(&sheet->cells, role,
                 cell.data[0] == '\'' ? guard_remove(cell, &sheet->unguarded[role]) : cell);
        }
    }
    sheet->row_count++;
    return true;
}

void sheet_free(Sheet *sheet) {
    rows_free(&sheet->rows);
    names_free(&sheet->headings);
    free(sheet->columns);
    for (int role = 0; role < ROLE_COUNT; role++) {
        buffer_free(&sheet->unguarded[role]);
    }
}
