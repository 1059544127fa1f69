// A fitted step that computes `features`. The stage, its --from, the trainers and locate all apply
// it through this one interface, loaded from the step's `fitted` map.
#pragma once

#include "stream/record.h"
#include "stream/value.h"

typedef struct {
    const char *stage;
    Field reads; // FIELD_RSSI or FIELD_IMAGE with from_record, FIELD_FEATURES with from_features

    // Sets *state first, even on failure. in_width stays 0 for a step that reads a record.
    bool (*load)(const Value *fitted, void **state, size_t *in_width, size_t *out_width);
    bool (*from_record)(void *state, const Record *record, float *out);

    // Safe from several threads at once. A row's result does not depend on the other rows.
    void (*from_features)(const void *state, const float *in, size_t rows, float *out);
    void (*release)(void *state);
} TransformKind;

extern const TransformKind norm_transform, minmax_transform, pca_transform, featx_transform;

typedef struct {
    const TransformKind *kind;
    void *state;
    size_t in_width, out_width;
} Transform;

bool transform_load(Transform *transform, const TransformKind *kind, const Value *fitted);
void transform_free(Transform *transform);

// Copies a scan's features, and fails unless there are exactly `width`.
bool take_features(const Record *scan, size_t width, float *values);

// Whether two rows are the same but for rounding, as when another language has copied one.
bool features_agree(const float *a, const float *b, size_t width);
