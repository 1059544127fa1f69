#include "featx/builder.h"

#include "math/arrays.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <zlib.h>

void builder_scope(Builder *builder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(builder->scope, sizeof builder->scope, format, arguments);
    va_end(arguments);
}

static float *hold(Builder *builder, size_t count) {
    return scratch_reserve(&builder->tensors[builder->held++], count, sizeof(float));
}

// NULL after a failure.
static float *take(Builder *builder, const char *name, const char *part, const size_t *shape,
                   size_t rank) {
    char key[128];
    snprintf(key, sizeof key, "%s%s.%s", builder->scope, name, part);
    Text bytes;
    if (builder->failed || !safetensors_take(builder->file, key, shape, rank, &bytes)) {
        builder->failed = true;
        return NULL;
    }
    const size_t count = bytes.size / sizeof(float);
    float *values = memcpy(hold(builder, count), bytes.data, bytes.size);
    builder->fingerprint = (uint32_t)crc32_z(builder->fingerprint, (Bytef *)values, bytes.size);
    if (!isfinite(floats_dot(values, values, count))) {
        builder->failed = !fail("the tensor %s holds NaN or absurd values", key);
        return NULL;
    }
    return values;
}

Norm builder_norm(Builder *builder, const char *name, size_t channels) {
    static const char *const parts[] = {"weight", "bias", "running_mean", "running_var"};
    const float *tensors[COUNT_OF(parts)];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        tensors[i] = take(builder, name, parts[i], &channels, 1);
    }
    return (Norm){tensors[0], tensors[1], tensors[2], tensors[3]};
}

Place builder_add(Builder *builder, Operation operation) {
    Place *out = &operation.out;
    const size_t channels = out->shape.channels ? out->shape.channels : operation.in.shape.channels;
    out->shape = operation.kind == LAYER_BATCH_NORM
                     ? operation.in.shape
                     : shape_after(operation.in.shape, operation.window, channels);
    if (operation.pools) {
        out->shape = shape_after(out->shape, SQUARE(2, 2, 0), channels);
    }
    out->stride = larger(out->stride, channels);
    if (!builder->failed) {
        predictor_add(builder->predictor, &operation);
    }
    builder->held = 0;
    return *out;
}

// From PyTorch's outputs x inputs x taps to taps x inputs x outputs, in one of the two arrays.
static float *reorder(float *weights, float *spare, size_t outputs, size_t inputs, size_t taps) {
    matrix_transpose(weights, outputs, inputs * taps, spare);
    if (taps == 1) {
        return spare;
    }
    for (size_t row = 0; row < inputs * taps; row++) {
        memcpy(weights + (row % taps * inputs + row / taps) * outputs, spare + row * outputs,
               outputs * sizeof(float));
    }
    return weights;
}

Place builder_convolve(Builder *builder, const char *name, bool biased, Operation operation) {
    const size_t outputs = operation.out.shape.channels, inputs = operation.in.shape.channels;
    const size_t shape[] = {outputs, inputs, operation.window.rows, operation.window.columns};
    const size_t taps = shape[2] * shape[3];
    float *weights = take(builder, name, "weight", shape, COUNT_OF(shape));
    if (weights != NULL) {
        weights = reorder(weights, hold(builder, outputs * inputs * taps), outputs, inputs, taps);
    }
    operation.kind = LAYER_CONVOLUTION;
    operation.weights = weights;
    operation.biases = biased ? take(builder, name, "bias", shape, 1) : NULL;
    return builder_add(builder, operation);
}

static bool is_unused_by_design(const char *name) {
    static const char *const classifiers[] = {"head.", "pre_logits.", "fc.", "classifier."};
    for (size_t i = 0; i < COUNT_OF(classifiers); i++) {
        if (strncmp(name, classifiers[i], strlen(classifiers[i])) == 0) {
            return true;
        }
    }
    return strstr(name, ".num_batches_tracked") != NULL;
}

bool builder_finish(Builder *builder) {
    for (size_t i = 0; i < BUILDER_TENSORS; i++) {
        free(builder->tensors[i].memory);
    }
    if (builder->failed) {
        return false;
    }
    const char *extra = safetensors_left_over(builder->file, is_unused_by_design);
    return extra == NULL || fail("the tensor %.*s is one too many", SHOWN(text_of(extra)));
}
