// Text from a file, a pipe or memory, read no further than needed so that a pipe stays live.
#pragma once

#include "stream/reader.h"

#include <iconv.h>

// A place in the text. A copy of the source's own cursor looks ahead without consuming.
typedef struct {
    size_t at;
    size_t line; // the one last read, from 1
    bool after_return;
} Bookmark;

// Zero it, set the hook if any, and open it.
typedef struct {
    BeforeRead before_read;
    void *context;
    volatile sig_atomic_t *reads_pipe; // if not NULL, is told whether the input is a pipe

    const char *name;
    Bookmark cursor;
    bool failed;

    int descriptor; // -1 for memory
    Text memory;
    Buffer buffer; // followed by a NUL
    size_t base;   // where the buffer starts in the text
    bool ended;
    iconv_t from_utf16;
    Buffer undecoded;
} Source;

bool source_open(Source *source, const char *path); // "-" is stdin
bool source_open_memory(Source *source, Text bytes);
void source_free(Source *source);

// These return false at the end, and on failure, which sets `failed`. Either one invalidates
// earlier Text from the source.
bool source_line(Source *source, Bookmark *cursor, Text *line);
bool source_more(Source *source);

static inline Text source_ahead(const Source *source, const Bookmark *cursor) { // read so far
    const size_t start = cursor->at - source->base;
    return (Text){source->buffer.data + start, source->buffer.size - start};
}

// Puts the name and line before the current failure, and returns false.
bool source_fail_here(const Source *source);

static inline bool is_padding(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\0' || byte == '\r' || byte == '\n';
}

static inline Text trimmed(Text text) {
    while (text.size > 0 && is_padding(text.data[text.size - 1])) {
        text.size--;
    }
    while (text.size > 0 && is_padding(text.data[0])) {
        text = (Text){text.data + 1, text.size - 1};
    }
    return text;
}

static inline bool starts_with(Text text, const char *prefix) {
    return text_is((Text){text.data, smaller(text.size, strlen(prefix))}, prefix);
}

static inline Text text_after(Text text, size_t count) {
    return count == 0 ? text : (Text){text.data + count, text.size - count};
}

static inline size_t text_search(Text text, const char *part) { // an offset, or NOT_FOUND
    const char *found = text.size > 0 ? memmem(text.data, text.size, part, strlen(part)) : NULL;
    return found != NULL ? (size_t)(found - text.data) : NOT_FOUND;
}

static inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}
