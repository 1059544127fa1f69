// The first record of a stream: its version, its scale, and the steps that made it.
// A step is a map of `stage`, `release`, `options` and, if it fitted anything, `fitted`.
#pragma once

#include "base/buffer.h"
#include "stream/value.h"

enum { FORMAT_VERSION = 1 };

// A zeroed Head has no steps and is in metres.
typedef struct {
    double metres_per_unit; // 0 unless stated; read it with head_scale()
    bool states_scale;      // the record did; otherwise a stage may supply one
    Buffer bytes;           // the record as it came, whose unknown fields are passed on
    Document document;
    const Value *steps;
} Head;

bool head_parse(Head *head, Text record);
void head_free(Head *head);

static inline double head_scale(const Head *head) {
    return head->metres_per_unit > 0 ? head->metres_per_unit : 1;
}

Text step_stage(const Value *step);
bool step_same_fit(const Value *a, const Value *b);
const Value *head_last_step(const Head *head, const char *stage); // or NULL
const Value *head_fitted(const Head *head, const char *stage);    // its last fit, or NULL

// Whether streams with these heads may be joined: the same scale and the same fitted steps.
bool head_check_agrees(const Head *first, const Head *other);

// Writes the head with one more step, which is a packed map.
void head_emit(Buffer *out, const Head *head, Text step);
