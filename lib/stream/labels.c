#include "stream/labels.h"

#include "stream/emit.h"

#include <stddef.h>

#define NAME(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

const Text field_names[FIELD_COUNT] = {
    NAME("t"),      NAME("device"),     NAME("power"),  NAME("series"),   NAME("point"),
    NAME("x"),      NAME("y"),          NAME("z"),      NAME("floor"),    NAME("zone"),
    NAME("type"),   NAME("anchor"),     NAME("rssi"),   NAME("features"), NAME("image"),
    NAME("radius"), NAME("confidence"), NAME("status"), NAME("truth"),    NAME("belief"),
};

static const size_t offsets[LABEL_COUNT] = {
    offsetof(Labels, t),      offsetof(Labels, device), offsetof(Labels, power),
    offsetof(Labels, series), offsetof(Labels, point),  offsetof(Labels, x),
    offsetof(Labels, y),      offsetof(Labels, z),      offsetof(Labels, floor),
    offsetof(Labels, zone),
};

Field field_named(Text name) {
    // Unrolled, this becomes a switch on the length and a few compares of whole words.
#pragma GCC unroll 32
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (name.size == field_names[field].size &&
            memcmp(name.data, field_names[field].data, field_names[field].size) == 0) {
            return (Field)field;
        }
    }
    return FIELD_COUNT;
}

bool label_is_text(Field field) {
    return field == FIELD_DEVICE || field == FIELD_POINT || field == FIELD_ZONE;
}

bool label_is_whole(Field field) {
    return field == FIELD_SERIES || field == FIELD_FLOOR;
}

static const void *slot_of(const Labels *labels, Field field) {
    return (const char *)labels + offsets[field];
}

static void *writable_slot_of(Labels *labels, Field field) {
    return (char *)labels + offsets[field];
}

Text label_text(const Labels *labels, Field field) {
    return *(const Text *)slot_of(labels, field);
}

double label_number(const Labels *labels, Field field) {
    const void *slot = slot_of(labels, field);
    return label_is_whole(field) ? (double)*(const int64_t *)slot : *(const double *)slot;
}

void label_set_text(Labels *labels, Field field, Text text) {
    *(Text *)writable_slot_of(labels, field) = text;
    labels->has |= BIT(field);
}

void label_set_number(Labels *labels, Field field, double number) {
    if (label_is_whole(field)) {
        *(int64_t *)writable_slot_of(labels, field) = (int64_t)number;
    } else {
        *(double *)writable_slot_of(labels, field) = number;
    }
    labels->has |= BIT(field);
}

void labels_copy(Labels *to, const Labels *from, FieldSet fields) {
    fields &= LABEL_FIELDS;
    for (FieldSet left = fields; left != 0; left &= left - 1) {
        const Field field = first_field(left);
        if (label_is_text(field)) {
            memmove(writable_slot_of(to, field), slot_of(from, field), sizeof(Text));
        } else {
            memmove(writable_slot_of(to, field), slot_of(from, field), sizeof(double));
        }
    }
    to->has = (to->has & ~fields) | (from->has & fields);
}

void labels_pack(Buffer *out, const Labels *labels, FieldSet fields) {
    for (FieldSet left = labels->has & fields & LABEL_FIELDS; left != 0; left &= left - 1) {
        const Field field = first_field(left);
        pack_field(out, field);
        if (label_is_text(field)) {
            pack_text(out, label_text(labels, field));
        } else if (label_is_whole(field)) {
            pack_integer(out, *(const int64_t *)slot_of(labels, field));
        } else if (field == FIELD_POWER) {
            pack_number(out, labels->power);
        } else {
            pack_double(out, label_number(labels, field) + 0.0); // adding 0 turns -0 into 0
        }
    }
}

void pack_labels(Buffer *out, const Labels *labels) {
    pack_map(out, field_count(labels->has));
    labels_pack(out, labels, LABEL_FIELDS);
}

bool label_check_number(Field field, double number) {
    const char *name = field_names[field].data;
    if (!(number > -LABEL_NUMBER_LIMIT && number < LABEL_NUMBER_LIMIT)) {
        return fail("%s is %g; correct it or leave it out", name, number);
    }
    if (label_is_whole(field) && number != (double)(int64_t)number) {
        return fail("%s is %g, but must be a whole number", name, number);
    }
    return true;
}

void labels_keep(Labels *labels, Names *store) {
    for (FieldSet left = labels->has; left != 0; left &= left - 1) {
        const Field field = first_field(left);
        if (label_is_text(field)) {
            const size_t index = names_add(store, label_text(labels, field));
            label_set_text(labels, field, store->items[index]);
        }
    }
}
