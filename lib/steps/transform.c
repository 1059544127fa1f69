#include "steps/transform.h"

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
