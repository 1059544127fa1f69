#include "export/csv_writer.h"

#include "base/anchor.h"
#include "export/decimal.h"
#include "ingest/guard.h"
#include "ingest/source.h"
#include "ingest/vocabulary.h"
#include "stream/emit.h"

#include <csv.h>
#include <math.h>

bool csv_writer_observe(CsvWriter *writer, const Record *record) {
    writer->counts[record->type]++;
    writer->labels |= record->labels.has;
    writer->truth |= record->type == RECORD_FIX ? record->truth.has : 0;
    writer->feature_count = larger(writer->feature_count, record->feature_count);
    writer->needs_type |= record->labels.has == 0 && record->type == RECORD_SCAN;
    writer->partial_count +=
        unknown_pair_count(record) > 0 || (record->has & (BIT(FIELD_IMAGE) | BIT(FIELD_BELIEF)));
    for (size_t i = 0, index = 0; record->type == RECORD_SCAN && i < record->reading_count; i++) {
        if (!anchor_add(&writer->anchors, record->readings[i].anchor, &index)) {
            return false;
        }
    }
    return true;
}

// Every cell is followed by a comma, and the last comma of a row becomes the line's end.
static void end_cell(Buffer *out) {
    *buffer_extend(out, 1) = ',';
}

static void end_row(Buffer *out) {
    out->data[out->size - 1] = '\n';
}

static void put_word(Buffer *out, const char *word) {
    buffer_append_text(out, text_of(word));
    end_cell(out);
}

static void put_number(Buffer *out, double number) {
    if (!isnan(number)) {
        decimal_append(out, number, false);
    }
    end_cell(out);
}

static void put_name(CsvWriter *writer, Buffer *out, Text name) {
    Buffer *guarded = &writer->guarded;
    guarded->size = 0;
    guard_append(guarded, name);
    if (!text_is_utf8(name)) {
        text_make_printable(guarded->data, guarded->size);
    }
    bool quoted = trimmed(buffer_text(guarded)).size != guarded->size;
    for (size_t i = 0; i < guarded->size; i++) {
        quoted |= guarded->data[i] == ',' || guarded->data[i] == ';' || guarded->data[i] == '"';
    }
    if (quoted) {
        const size_t size = csv_write(NULL, 0, guarded->data, guarded->size);
        csv_write(buffer_extend(out, size), size, guarded->data, guarded->size);
    } else {
        buffer_append_text(out, buffer_text(guarded));
    }
    end_cell(out);
}

// A name that could be mistaken for another column's is marked as an anchor's.
static void put_anchor_heading(CsvWriter *writer, Buffer *out, Text anchor) {
    writer->name.size = 0;
    if (heading_meaning(&(ImportSettings){0}, anchor).role != ROLE_SIGNAL ||
        starts_with(anchor, SIGNAL_PREFIX)) {
        buffer_append_text(&writer->name, text_of(SIGNAL_PREFIX));
    }
    buffer_append_text(&writer->name, anchor);
    put_name(writer, out, buffer_text(&writer->name));
}

static void put_label_headings(Buffer *out, FieldSet fields, const char *prefix) {
    for (Field field = 0; field < LABEL_COUNT; field++) {
        if (fields & BIT(field)) {
            buffer_printf(out, "%s%s,", prefix, field_names[field].data);
        }
    }
}

void csv_writer_header(CsvWriter *writer, Buffer *out) {
    const size_t *counts = writer->counts;
    writer->needs_type |=
        counts[RECORD_FIX] > 0 ||
        (counts[RECORD_PACKET] > 0 ? counts[RECORD_SCAN] > 0 : writer->anchors.count == 0);
    if (writer->labels == 0 && writer->anchors.count + counts[RECORD_PACKET] == 0) {
        writer->labels = BIT(FIELD_T); // a table of one column does not look like one
    }
    if (writer->needs_type) {
        put_word(out, "type");
    }
    put_label_headings(out, writer->labels, "");
    if (counts[RECORD_PACKET] > 0) {
        put_word(out, "anchor,rssi");
    }
    if (counts[RECORD_FIX] > 0) {
        put_word(out, "radius,confidence,status");
        put_label_headings(out, writer->truth, TRUTH_PREFIX);
    }
    if (writer->metres_per_unit > 0) {
        put_word(out, SCALE_HEADING);
    }
    for (size_t i = 0; i < writer->anchors.count; i++) {
        put_anchor_heading(writer, out, writer->anchors.items[i]);
    }
    for (size_t i = 0; i < writer->feature_count; i++) {
        buffer_printf(out, "feature_%zu,", i + 1);
    }
    end_row(out);
    writer->levels = NEW(double, writer->anchors.count);
    writer->hearings = NEW(size_t, writer->anchors.count);
    writer->features = NEW(float, writer->feature_count);
}

static void put_labels(CsvWriter *writer, Buffer *out, const Labels *labels, FieldSet fields) {
    for (; fields != 0; fields &= fields - 1) {
        const Field field = first_field(fields);
        if (!has_label(labels, field)) {
            end_cell(out);
        } else if (label_is_text(field)) {
            put_name(writer, out, label_text(labels, field));
        } else {
            put_number(out, label_number(labels, field));
        }
    }
}

static void put_readings(CsvWriter *writer, Buffer *out, const Record *record) {
    for (size_t i = 0; record->type == RECORD_SCAN && i < record->reading_count; i++) {
        if (!isnan(record->readings[i].dbm)) {
            const size_t index = anchor_find(&writer->anchors, record->readings[i].anchor);
            writer->levels[index] += record->readings[i].dbm;
            writer->hearings[index]++;
        }
    }
    for (size_t i = 0; i < writer->anchors.count; i++) {
        if (writer->hearings[i] > 0) {
            decimal_append(out, writer->levels[i] / (double)writer->hearings[i], false);
            writer->levels[i] = 0;
            writer->hearings[i] = 0;
        }
        end_cell(out);
    }
}

static void put_fix(CsvWriter *writer, Buffer *out, const Record *record) {
    const bool is_fix = record->type == RECORD_FIX;
    put_number(out, is_fix ? record->radius : NAN);
    put_number(out, is_fix ? record->confidence : NAN);
    put_word(out, is_fix ? status_names[record->status] : "");
    put_labels(writer, out, is_fix ? &record->truth : &(Labels){0}, writer->truth);
}

bool csv_writer_row(CsvWriter *writer, const Record *record, Buffer *out) {
    if (!record_features(record, writer->features)) {
        return false;
    }
    if (writer->needs_type) {
        put_name(writer, out, record->type_name);
    }
    put_labels(writer, out, &record->labels, writer->labels);
    if (record->type == RECORD_PACKET) {
        put_name(writer, out, record->readings[0].anchor);
        put_number(out, record->readings[0].dbm);
    } else if (writer->counts[RECORD_PACKET] > 0) {
        put_word(out, ",");
    }
    if (writer->counts[RECORD_FIX] > 0) {
        put_fix(writer, out, record);
    }
    if (writer->metres_per_unit > 0) {
        put_number(out, writer->metres_per_unit);
    }
    put_readings(writer, out, record);
    for (size_t i = 0; i < writer->feature_count; i++) {
        if (i < record->feature_count) {
            decimal_append_float(out, writer->features[i]);
        }
        end_cell(out);
    }
    end_row(out);
    return true;
}

void csv_writer_free(CsvWriter *writer) {
    names_free(&writer->anchors);
    free(writer->levels);
    free(writer->hearings);
    free(writer->features);
    buffer_free(&writer->name);
    buffer_free(&writer->guarded);
}
