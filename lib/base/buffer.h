// A growing run of bytes. A zeroed Buffer is empty and ready.
#pragma once

#include "base/failure.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} Buffer;

// Adds `size` unwritten bytes and returns them.
static inline char *buffer_extend(Buffer *buffer, size_t size) {
    if (buffer->data == NULL || buffer->size + size > buffer->capacity) {
        buffer->data = grow_array(buffer->data, &buffer->capacity, buffer->size + size, 1);
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t size) {
    if (size > 0) {
        memcpy(buffer_extend(buffer, size), data, size);
    }
}

static inline void buffer_append_text(Buffer *buffer, Text text) {
    buffer_append(buffer, text.data, text.size);
}

static inline Text buffer_text(const Buffer *buffer) {
    return (Text){buffer->data, buffer->size};
}

PRINTF_LIKE(2) void buffer_printf(Buffer *buffer, const char *format, ...);

// Appends the whole file; fails if it is longer than `limit` bytes.
bool buffer_read_file(Buffer *buffer, const char *path, size_t limit);
void buffer_free(Buffer *buffer);
