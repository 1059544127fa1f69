// The fields that the toolkit knows, and those among them that say when, who and where.
#pragma once

#include "base/buffer.h"
#include "base/names.h"

typedef enum {
    FIELD_T,
    FIELD_DEVICE,
    FIELD_POWER,
    FIELD_SERIES,
    FIELD_POINT,
    FIELD_X,
    FIELD_Y,
    FIELD_Z,
    FIELD_FLOOR,
    FIELD_ZONE,
    LABEL_COUNT,
    FIELD_TYPE = LABEL_COUNT,
    FIELD_ANCHOR,
    FIELD_RSSI,
    FIELD_FEATURES,
    FIELD_IMAGE,
    FIELD_RADIUS,
    FIELD_CONFIDENCE,
    FIELD_STATUS,
    FIELD_TRUTH,
    FIELD_BELIEF,
    FIELD_COUNT,
} Field;

typedef uint32_t FieldSet;

#define BIT(field) ((FieldSet)1 << (field))
#define POSITION_FIELDS (BIT(FIELD_X) | BIT(FIELD_Y) | BIT(FIELD_Z))
#define PLACE_FIELDS (POSITION_FIELDS | BIT(FIELD_POINT) | BIT(FIELD_FLOOR) | BIT(FIELD_ZONE))
#define LABEL_FIELDS (BIT(LABEL_COUNT) - 1)

extern const Text field_names[FIELD_COUNT];
Field field_named(Text name); // FIELD_COUNT if unknown

// A label that is not in `has` is zero or empty. Text is borrowed.
typedef struct {
    FieldSet has;
    double t, power, x, y, z;
    int64_t series, floor;
    Text device, point, zone;
} Labels;

// Copying this is several times as fast as the string instruction that zeroes a struct of its size.
extern const Labels no_labels;

static inline bool has_label(const Labels *labels, Field field) {
    return (labels->has & BIT(field)) != 0;
}

static inline bool has_position(const Labels *labels) {
    return has_label(labels, FIELD_X) && has_label(labels, FIELD_Y);
}

static inline size_t field_count(FieldSet fields) {
    return (size_t)__builtin_popcount(fields);
}

static inline Field first_field(FieldSet fields) {
    return (Field)__builtin_ctz(fields);
}

static const size_t label_offsets[LABEL_COUNT] = {
    offsetof(Labels, t),      offsetof(Labels, device), offsetof(Labels, power),
    offsetof(Labels, series), offsetof(Labels, point),  offsetof(Labels, x),
    offsetof(Labels, y),      offsetof(Labels, z),      offsetof(Labels, floor),
    offsetof(Labels, zone),
};

// Access by Field. Device, point and zone are text; series and floor are whole numbers.
static inline bool label_is_text(Field field) {
    return field == FIELD_DEVICE || field == FIELD_POINT || field == FIELD_ZONE;
}

static inline bool label_is_whole(Field field) {
    return field == FIELD_SERIES || field == FIELD_FLOOR;
}

static inline const void *label_slot(const Labels *labels, Field field) {
    return (const char *)labels + label_offsets[field];
}

static inline void *label_room(Labels *labels, Field field) {
    return (char *)labels + label_offsets[field];
}

static inline Text label_text(const Labels *labels, Field field) {
    return *(const Text *)label_slot(labels, field);
}

static inline double label_number(const Labels *labels, Field field) {
    const void *slot = label_slot(labels, field);
    return label_is_whole(field) ? (double)*(const int64_t *)slot : *(const double *)slot;
}

static inline void label_set_text(Labels *labels, Field field, Text text) {
    *(Text *)label_room(labels, field) = text;
    labels->has |= BIT(field);
}

static inline void label_set_number(Labels *labels, Field field, double number) {
    if (label_is_whole(field)) {
        *(int64_t *)label_room(labels, field) = (int64_t)number;
    } else {
        *(double *)label_room(labels, field) = number;
    }
    labels->has |= BIT(field);
}

#define LABEL_NUMBER_LIMIT 9e15 // whole numbers up to here are exact in a double

bool label_refuse_number(Field field, double number);

// Fails unless the number may stand in this label.
static inline bool label_check_number(Field field, double number) {
    return (number > -LABEL_NUMBER_LIMIT && number < LABEL_NUMBER_LIMIT &&
            (!label_is_whole(field) || number == (double)(int64_t)number)) ||
           label_refuse_number(field, number);
}

// Copies the chosen labels, present or absent, over those of `to`.
void labels_copy(Labels *to, const Labels *from, FieldSet fields);

// Appends field_count(labels->has & fields) pairs of key and value. With equal `fields`, equal
// labels give equal bytes, so the result also serves as a key in Names.
void labels_pack(Buffer *out, const Labels *labels, FieldSet fields);
void pack_labels(Buffer *out, const Labels *labels); // a whole map

// Makes the text of the labels point into `store`, so that they outlive their record.
void labels_keep(Labels *labels, Names *store);
