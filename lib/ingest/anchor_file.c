#include "ingest/anchor_file.h"

#include "ingest/sheet.h"

static bool find_names(Sheet *sheet) {
    for (size_t i = 0; i < sheet->column_count && !sheet_has(sheet, ROLE_ANCHOR); i++) {
        if (is_listed(" name id ", sheet->columns[i].heading)) {
            sheet_assign(sheet, ROLE_ANCHOR, i);
        }
    }
    return sheet_has(sheet, ROLE_ANCHOR) ||
           fail("no column names the anchors; head the columns anchor,x,y");
}

static bool add_anchor(AnchorFile *file, Sheet *sheet) {
    Labels labels;
    if (!values_labels(sheet->values, &sheet->cells, &labels)) {
        return false;
    }
    if (!is_given(&sheet->cells, ROLE_ANCHOR) || !has_position(&labels)) {
        return fail("an anchor needs a name, x and y; complete the row or remove it");
    }
    const Text name = sheet->cells.of[ROLE_ANCHOR];
    const size_t known = file->names.count;
    size_t index = 0;
    if (!check_name(name) || !anchor_add(&file->names, name, &index)) {
        return false;
    }
    if (index < known) {
        return fail("anchor '%.*s' is listed twice; keep one row", SHOWN(name));
    }
    RESERVE(file->places, file->capacity, index + 1);
    Labels *place = &file->places[index];
    *place = (Labels){0};
    labels_copy(place, &labels, PLACE_FIELDS & ~BIT(FIELD_POINT));
    if (has_label(place, FIELD_ZONE)) {
        const size_t zone = names_add(&file->texts, place->zone);
        place->zone = file->texts.items[zone];
    }
    return true;
}

static bool read_anchors(AnchorFile *file, Source *source) {
    const ImportSettings settings = {0};
    Values values;
    values_start(&values, &settings);
    Sheet sheet = {0};
    bool ok = sheet_open(&sheet, source, &values) && find_names(&sheet);
    while (ok && sheet_next(&sheet)) {
        ok = add_anchor(file, &sheet);
    }
    ok = ok && !sheet.failed &&
         (file->names.count > 0 || fail("no anchors under the header; add a row for each"));
    sheet_free(&sheet);
    return ok || source_fail_here(source);
}

bool anchor_file_read(AnchorFile *file, const char *path) {
    Source source = {0};
    const bool ok = source_open(&source, path) && read_anchors(file, &source);
    source_free(&source);
    return ok;
}

void anchor_file_free(AnchorFile *file) {
    names_free(&file->names);
    names_free(&file->texts);
    free(file->places);
    *file = (AnchorFile){0};
}
