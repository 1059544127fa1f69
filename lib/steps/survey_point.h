// What makes two scans come from the same survey point.
#pragma once

#include "stream/labels.h"

#include <math.h>

#define POINT_FIELDS (PLACE_FIELDS & ~BIT(FIELD_ZONE))

static inline bool is_at_point(const Labels *labels) {
    return has_position(labels) || has_label(labels, FIELD_POINT);
}

// Replaces the contents of `key`. The result suits Names, and is a map that value_labels() reads.
static inline Text labels_key(Buffer *key, const Labels *labels, FieldSet fields) {
    Labels chosen = {0};
    labels_copy(&chosen, labels, fields);
    key->size = 0;
    pack_labels(key, &chosen);
    return buffer_text(key);
}

// Height counts only if both have one.
static inline double point_distance(const Labels *a, const Labels *b) {
    const double x = a->x - b->x, y = a->y - b->y;
    const double z = a->has & b->has & BIT(FIELD_Z) ? a->z - b->z : 0;
    return sqrt(x * x + y * y + z * z);
}
