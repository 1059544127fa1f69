// Walks MessagePack in place. msgpack-c allocates whatever a header claims, so every claim is
// checked here first; the same walk finds the bytes of the fields that a stage passes on.
#pragma once

#include "stream/record.h"

#include <endian.h>

typedef struct {
    const uint8_t *start, *at, *end;
} Cursor;

typedef enum {
    TOKEN_NIL,
    TOKEN_BOOL,
    TOKEN_NUMBER,
    TOKEN_TEXT,
    TOKEN_BIN,
    TOKEN_ARRAY,
    TOKEN_MAP,
} TokenKind;

typedef struct {
    TokenKind kind;
    size_t size;      // bytes, items or pairs
    const char *data; // of text or a bin
    double number;
} Token;

static inline Cursor cursor_over(Text bytes) {
    const uint8_t *start = (const uint8_t *)bytes.data;
    return (Cursor){start, start, start + smaller(bytes.size, RECORD_SIZE_LIMIT)};
}

static inline Text cursor_since(const Cursor *cursor, const uint8_t *from) {
    return (Text){(const char *)from, (size_t)(cursor->at - from)};
}

static inline Text token_text(const Token *token) {
    return (Text){token->data, token->size};
}

Parse cursor_next_any(Cursor *cursor, Token *token);

// Reads one scalar, or the header of an array or map. Short names, dBm and doubles are nearly all
// of a stream, so they are decoded inline.
static inline Parse cursor_next(Cursor *cursor, Token *token) {
    const uint8_t *at = cursor->at;
    const size_t left = (size_t)(cursor->end - at);
    if (left > 1 && (at[0] & 0xE0) == 0xA0 && (size_t)(at[0] & 0x1F) < left) {
        *token = (Token){.kind = TOKEN_TEXT, .size = at[0] & 0x1FU, .data = (const char *)at + 1};
        cursor->at = at + 1 + token->size;
        return PARSED;
    }
    if (left > 1 && at[0] == 0xD0) {
        *token = (Token){.kind = TOKEN_NUMBER, .number = (int8_t)at[1]};
        cursor->at = at + 2;
        return PARSED;
    }
    if (left > 8 && at[0] == 0xCB) {
        uint64_t bits = 0;
        memcpy(&bits, at + 1, sizeof bits);
        bits = be64toh(bits);
        *token = (Token){.kind = TOKEN_NUMBER};
        memcpy(&token->number, &bits, sizeof bits);
        cursor->at = at + 9;
        return PARSED;
    }
    return cursor_next_any(cursor, token);
}

// Passes the contents of the array or map that `token` opened inside `depth` others.
Parse cursor_skip_contents(Cursor *cursor, const Token *token, size_t depth);

// Passes one whole value that lies inside `depth` arrays or maps.
static inline Parse cursor_skip(Cursor *cursor, size_t depth) {
    Token token;
    const Parse parse = cursor_next(cursor, &token);
    return parse != PARSED || token.kind < TOKEN_ARRAY
               ? parse
               : cursor_skip_contents(cursor, &token, depth);
}
