#include "base/memory.h"

#include "base/failure.h"

#include <stdint.h>
#include <string.h>

enum { CACHE_LINE = 64, FIRST_CAPACITY = 16 };

static void *checked(void *items) {
    if (items == NULL) {
        note("out of memory; use a smaller input or free some");
        exit(EXIT_FAILURE);
    }
    return items;
}

void *allocate(size_t count, size_t size) {
    return checked(calloc(larger(count, 1), larger(size, 1)));
}

void *allocate_aligned(size_t count, size_t size) {
    size_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2;
    bytes = (bytes / CACHE_LINE + 1) * CACHE_LINE;
    return memset(checked(overflows ? NULL : aligned_alloc(CACHE_LINE, bytes)), 0, bytes);
}

void *reallocate(void *items, size_t count, size_t size) {
    return checked(reallocarray(items, larger(count, 1), larger(size, 1)));
}

void *duplicate(const void *items, size_t count, size_t size) {
    void *copy = reallocate(NULL, count, size);
    return count == 0 ? copy : memcpy(copy, items, count * size);
}

void *grow_array(void *items, size_t *capacity, size_t needed, size_t size) {
    *capacity = larger(larger(2 * *capacity, FIRST_CAPACITY), needed);
    return reallocate(items, *capacity, size);
}
