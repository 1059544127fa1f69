#include "stream/labels.h"

#include "stream/emit.h"

#define NAME(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

const Text field_names[FIELD_COUNT] = {
    NAME("t"),      NAME("device"),     NAME("power"),  NAME("series"),   NAME("point"),
    NAME("x"),      NAME("y"),          NAME("z"),      NAME("floor"),    NAME("zone"),
    NAME("type"),   NAME("anchor"),     NAME("rssi"),   NAME("features"), NAME("image"),
    NAME("radius"), NAME("confidence"), NAME("status"), NAME("truth"),    NAME("belief"),
};

const Labels no_labels = {0};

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

void labels_copy(Labels *to, const Labels *from, FieldSet fields) {
    fields &= LABEL_FIELDS;
    for (FieldSet left = fields; left != 0; left &= left - 1) {
        const Field field = first_field(left);
        if (label_is_text(field)) {
            memmove(label_room(to, field), label_slot(from, field), sizeof(Text));
        } else {
            memmove(label_room(to, field), label_slot(from, field), sizeof(double));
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
            pack_integer(out, *(const int64_t *)label_slot(labels, field));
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

bool label_refuse_number(Field field, double number) {
    const char *name = field_names[field].data;
    return number > -LABEL_NUMBER_LIMIT && number < LABEL_NUMBER_LIMIT
               ? fail("%s is %g, but must be a whole number", name, number)
               : fail("%s is %g; correct it or leave it out", name, number);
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
