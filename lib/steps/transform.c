#include "steps/transform.h"

#include <math.h>

bool transform_load(Transform *transform, const TransformKind *kind, const Value *fitted) {
    *transform = (Transform){.kind = kind};
    return kind->load(fitted, &transform->state, &transform->in_width, &transform->out_width) ||
           fail_at("the step of %s", kind->stage);
}

void transform_free(Transform *transform) {
    if (transform->state != NULL) {
        transform->kind->release(transform->state);
    }
    *transform = (Transform){0};
}

bool take_features(const Record *scan, size_t width, float *values) {
    if (scan->feature_count == 0) {
        return fail("a scan has no features; put rssi-norm or featx before this stage");
    }
    if (scan->feature_count != width) {
        return fail("a scan has %zu features where %zu are needed; prepare all scans alike",
                    scan->feature_count, width);
    }
    return record_features(scan, values);
}

bool features_agree(const float *a, const float *b, size_t width) {
    if (memcmp(a, b, width * sizeof *a) == 0) {
        return true;
    }
    float largest = 0;
    float worst = 0;
    for (size_t i = 0; i < width; i++) {
        largest = fmaxf(largest, fabsf(a[i]));
        worst = fmaxf(worst, fabsf(a[i] - b[i]));
    }
    return worst <= 1e-4F * largest + 1e-7F;
}
