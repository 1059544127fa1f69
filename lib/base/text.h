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

// The first and last bytes, which with the size are all of a text of up to TEXT_ENDS bytes. Names
// are short, and two words are hashed, compared and copied far sooner than by a loop or a call.
typedef struct {
    uint64_t first, last;
} TextEnds;

enum { TEXT_ENDS = sizeof(TextEnds) };

static inline TextEnds text_ends(Text text) {
    TextEnds ends = {0};
    if (text.size >= 8) {
        memcpy(&ends.first, text.data, 8);
        memcpy(&ends.last, text.data + text.size - 8, 8);
    } else if (text.size >= 4) {
        memcpy(&ends.first, text.data, 4);
        memcpy(&ends.last, text.data + text.size - 4, 4);
    } else if (text.size > 0) {
        const uint8_t *bytes = (const uint8_t *)text.data;
        ends = (TextEnds){bytes[0] | (uint64_t)bytes[text.size / 2] << 8, bytes[text.size - 1]};
    }
    return ends;
}

static inline void text_put_ends(char *to, size_t size, TextEnds ends) {
    if (size >= 8) {
        memcpy(to, &ends.first, 8);
        memcpy(to + size - 8, &ends.last, 8);
    } else if (size >= 4) {
        memcpy(to, &ends.first, 4);
        memcpy(to + size - 4, &ends.last, 4);
    } else if (size > 0) {
        to[0] = (char)ends.first;
        to[size / 2] = (char)(ends.first >> 8);
        to[size - 1] = (char)ends.last;
    }
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

// MQTT topics and device names are made from it, so its values must never change.
static inline uint64_t text_hash(Text text) {
    const TextEnds ends = text_ends(text);
    uint64_t hash = hash_mix(text.size << 24, ends.first);
    for (size_t at = 8; at + 8 < text.size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, text.data + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash_mix(hash, ends.last);
}

char *text_copy(Text text); // ends in NUL; the caller frees it

// Bytes in the first character, or 0 if the text is empty or does not start with valid UTF-8.
size_t text_character_size(Text text);
bool text_is_utf8(Text text);

// Turns control characters and invalid UTF-8 into '?', so that a name cannot drive a terminal.
void text_make_printable(char *data, size_t size);
