// Allocation that cannot return NULL: running out of memory ends the program with one line.
// Check sizes that come from input before asking. Everything here is released with free().
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *allocate(size_t count, size_t size);         // zeroed
NEVER_NULL void *allocate_aligned(size_t count, size_t size); // zeroed, on a cache line
NEVER_NULL void *reallocate(void *items, size_t count, size_t size);
NEVER_NULL void *duplicate(const void *items, size_t count, size_t size);
NEVER_NULL void *grow_array(void *items, size_t *capacity, size_t needed, size_t size);

#define NEW(type, count) ((type *)allocate(count, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Makes room for `needed` items, doubling the capacity. New items are not zeroed.
#define RESERVE(items, capacity, needed)                                                           \
    ((items) = (items) != NULL && (needed) <= (capacity)                                           \
                   ? (items)                                                                       \
                   : grow_array(items, &(capacity), needed, sizeof *(items)))

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}
