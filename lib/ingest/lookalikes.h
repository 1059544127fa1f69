// Notices names that differ only in letter case, spacing or punctuation: likely slips of typing.
#pragma once

#include "base/buffer.h"
#include "base/names.h"

// A zeroed Lookalikes is ready. It watches only the first thousand names.
typedef struct {
    Names typed, folded; // with the same indexes, until a pair is found
    Buffer key;
    Text pair[2]; // the first such pair
    bool found;
} Lookalikes;

void lookalikes_add(Lookalikes *lookalikes, Text name);
void lookalikes_free(Lookalikes *lookalikes);
