#include "stream/emit.h"

#include "stream/cursor.h"
#include "stream/fix.h"

#include <math.h>

#define WHO_AND_WHEN (BIT(FIELD_T) | BIT(FIELD_DEVICE))

static inline void begin(Buffer *out, const char *type, size_t more_pairs) {
    pack_map(out, 1 + more_pairs);
    pack_string(out, "type");
    pack_string(out, type);
}

static void pack_dbm(Buffer *out, double dbm) {
    if (isnan(dbm)) {
        pack_nil(out);
    } else {
        pack_number(out, dbm);
    }
}

void pack_readings(Buffer *out, const Reading *readings, size_t count) {
    pack_map(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_text(out, readings[i].anchor);
        pack_dbm(out, readings[i].dbm);
    }
}

void pack_image(Buffer *out, const Image *image) {
    Map map = map_begin(out);
    pack_size(map_key(&map, "rows"), image->rows);
    pack_size(map_key(&map, "columns"), image->columns);
    pack_size(map_key(&map, "channels"), image->channels);
    pack_bin(map_key(&map, "pixels"), image->pixels,
             image->rows * image->columns * image->channels);
}

void emit_packet(Buffer *out, const Labels *labels, Reading reading) {
    begin(out, "packet", field_count(labels->has) + 2);
    labels_pack(out, labels, LABEL_FIELDS);
    pack_text(pack_field(out, FIELD_ANCHOR), reading.anchor);
    pack_dbm(pack_field(out, FIELD_RSSI), reading.dbm);
}

void emit_scan(Buffer *out, const Labels *labels, const Reading *readings, size_t count,
               size_t added) {
    begin(out, "scan", field_count(labels->has) + 1 + added);
    labels_pack(out, labels, LABEL_FIELDS);
    pack_readings(pack_field(out, FIELD_RSSI), readings, count);
}

void emit_tick(Buffer *out, double t) {
    begin(out, "tick", 1);
    pack_double(pack_field(out, FIELD_T), t);
}

void emit_end(Buffer *out) {
    begin(out, "end", 0);
}

static void pack_belief(Buffer *out, const Fix *fix) {
    const Sketch *sketch = &fix->sketch;
    pack_array(out, fix->candidate_count + (sketch->rows > 0));
    for (size_t i = 0; i < fix->candidate_count; i++) {
        const Labels *place = fix->candidates[i].place;
        pack_map(out, field_count(place->has & PLACE_FIELDS) + 1);
        labels_pack(out, place, PLACE_FIELDS);
        pack_string(out, "p");
        msgpack_pack_float(PACKER(out), fix->candidates[i].probability);
    }
    if (sketch->rows > 0) {
        Map map = map_begin(out);
        pack_double(map_key(&map, "x"), sketch->x);
        pack_double(map_key(&map, "y"), sketch->y);
        pack_double(map_key(&map, "side"), sketch->side);
        pack_size(map_key(&map, "columns"), sketch->columns);
        pack_bin(map_key(&map, "squares"), sketch->squares, sketch->rows * sketch->columns);
        pack_double(map_key(&map, "p"), sketch->share);
    }
}

void emit_fix(Buffer *out, const Fix *fix, const Labels *input, bool with_belief, size_t added) {
    const FieldSet truth = fix->truth.has & ~WHO_AND_WHEN;
    const bool has_radius = !isnan(fix->radius);
    const bool has_confidence = !isnan(fix->confidence);
    const bool has_belief = with_belief && fix->candidate_count + fix->sketch.rows > 0;
    begin(out, "fix",
          field_count((input->has & WHO_AND_WHEN) | (fix->place.has & PLACE_FIELDS)) + has_radius +
              has_confidence + 1 + (truth != 0) + has_belief + added);
    labels_pack(out, input, WHO_AND_WHEN);
    labels_pack(out, &fix->place, PLACE_FIELDS);
    if (has_radius) {
        pack_double(pack_field(out, FIELD_RADIUS), fix->radius);
    }
    if (has_confidence) {
        pack_double(pack_field(out, FIELD_CONFIDENCE), fix->confidence);
    }
    pack_string(pack_field(out, FIELD_STATUS), status_names[fix->status]);
    if (truth != 0) {
        pack_map(pack_field(out, FIELD_TRUTH), field_count(truth));
        labels_pack(out, &fix->truth, truth);
    }
    if (has_belief) {
        pack_belief(pack_field(out, FIELD_BELIEF), fix);
    }
}

void emit_copy(Buffer *out, const Record *record, FieldSet dropped, size_t added) {
    dropped &= record->spelled;
    pack_map(out, record->pair_count - field_count(dropped) + added);
    Cursor cursor = cursor_over(record->bytes);
    Token header;
    cursor_next(&cursor, &header);
    const char *at = header.data;
    while (dropped != 0) {
        Field next = first_field(dropped);
        for (FieldSet left = dropped; left != 0; left &= left - 1) {
            if (record->pairs[first_field(left)].data < record->pairs[next].data) {
                next = first_field(left);
            }
        }
        buffer_append(out, at, (size_t)(record->pairs[next].data - at));
        at = record->pairs[next].data + record->pairs[next].size;
        dropped &= ~BIT(next);
    }
    buffer_append(out, at, (size_t)(record->bytes.data + record->bytes.size - at));
}

void emit_with_features(Buffer *out, const Record *record, const float *values, size_t count) {
    emit_copy(out, record, BIT(FIELD_FEATURES), 1);
    pack_floats(pack_field(out, FIELD_FEATURES), values, count);
}

void emit_with_labels(Buffer *out, const Record *record, const Labels *labels, FieldSet replaced) {
    emit_copy(out, record, replaced, field_count(labels->has & replaced));
    labels_pack(out, labels, replaced);
}

size_t unknown_pair_count(const Record *record) {
    return record->pair_count - field_count(record->spelled);
}

void pack_unknown_pairs(Buffer *out, const Record *record) {
    if (unknown_pair_count(record) == 0) {
        return;
    }
    Cursor cursor = cursor_over(record->bytes);
    Token token;
    cursor_next(&cursor, &token);
    for (size_t i = 0; i < record->pair_count; i++) {
        const uint8_t *start = cursor.at;
        cursor_next(&cursor, &token);
        cursor_skip(&cursor, 0);
        if (field_named(token_text(&token)) == FIELD_COUNT) {
            buffer_append_text(out, cursor_since(&cursor, start));
        }
    }
}
