// Borrowed runs of bytes. They need not end in NUL.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} Text;

// For messages: note("anchor %.*s", SHOWN(name)). Long names are cut.
#define SHOWN(text) (int)((text).size < 80 ? (text).size : 80), ((text).data ? (text).data : "")

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline bool text_equals(Text a, Text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool text_is(Text text, const char *string) {
    return text_equals(text, text_of(string));
}

int text_compare(Text a, Text b);
uint64_t text_hash(Text text);
char *text_copy(Text text); // ends in NUL; the caller frees it

// Bytes in the first character, or 0 if the text is empty or does not start with valid UTF-8.
size_t text_character_size(Text text);
bool text_is_utf8(Text text);

// Turns control characters and invalid UTF-8 into '?', so that a name cannot drive a terminal.
void text_make_printable(char *data, size_t size);
