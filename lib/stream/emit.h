// Appends whole records to a Buffer.
#pragma once

#include "stream/pack.h"
#include "stream/record.h"

void emit_packet(Buffer *out, const Labels *labels, Reading reading); // NaN is written as nil
void emit_tick(Buffer *out, double t);
void emit_end(Buffer *out);

// The caller then packs `added` more pairs.
void emit_scan(Buffer *out, const Labels *labels, const Reading *readings, size_t count,
               size_t added);

// A record without the `dropped` fields, all else byte for byte. The caller then packs `added`
// more pairs.
void emit_copy(Buffer *out, const Record *record, FieldSet dropped, size_t added);
void emit_with_features(Buffer *out, const Record *record, const float *values, size_t count);
void emit_with_labels(Buffer *out, const Record *record, const Labels *labels, FieldSet replaced);

// The pairs of fields that the toolkit does not know, for a record made from this one.
size_t unknown_pair_count(const Record *record);
void pack_unknown_pairs(Buffer *out, const Record *record);

static inline Buffer *pack_field(Buffer *out, Field field) { // the key; a value must follow
    pack_text(out, field_names[field]);
    return out;
}

void pack_readings(Buffer *out, const Reading *readings, size_t count);
void pack_image(Buffer *out, const Image *image);
