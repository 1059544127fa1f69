// Turns the tensors of a PyTorch model, by name, into a predictor's operations.
#pragma once

#include "featx/safetensors.h"
#include "math/threads.h"
#include "nn/operation.h"

enum { BUILDER_TENSORS = 12 };

// After a failure the calls do nothing, so an architecture needs no checks of its own.
typedef struct {
    Safetensors *file;
    Predictor *predictor;
    uint32_t fingerprint; // the CRC-32 of the tensors used
    bool failed;
    char scope[64]; // goes before each name

    Scratch tensors[BUILDER_TENSORS]; // of the operation in hand
    size_t held;
} Builder;

PRINTF_LIKE(2) void builder_scope(Builder *builder, const char *format, ...);
Norm builder_norm(Builder *builder, const char *name, size_t channels);

// These return the operation's `out`, whose rows and columns they work out.
Place builder_add(Builder *builder, Operation operation);
Place builder_convolve(Builder *builder, const char *name, bool biased, Operation operation);

// Also fails if the file holds layers that were not asked for, as a deeper relative's would.
bool builder_finish(Builder *builder);
