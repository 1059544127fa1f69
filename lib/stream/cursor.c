#include "stream/cursor.h"

static Parse need(const Cursor *cursor, uint64_t size) {
    if (size <= (uint64_t)(cursor->end - cursor->at)) {
        return PARSED;
    }
    if ((uint64_t)(cursor->at - cursor->start) + size > RECORD_SIZE_LIMIT) {
        failure_set("a record is larger than the limit of %d MiB", RECORD_SIZE_LIMIT >> 20);
        return PARSE_FAILED;
    }
    return PARSE_SHORT;
}

static Parse take_unsigned(Cursor *cursor, size_t width, uint64_t *value) {
    const Parse parse = need(cursor, width);
    *value = 0;
    if (parse != PARSED) {
        return parse;
    }
    if (width == sizeof *value) {
        memcpy(value, cursor->at, sizeof *value);
        *value = be64toh(*value);
    } else {
        for (size_t i = 0; i < width; i++) {
            *value = *value << 8 | cursor->at[i];
        }
    }
    cursor->at += width;
    return PARSED;
}

static Parse take_sized(Cursor *cursor, Token *token, TokenKind kind, uint64_t size) {
    // An item takes a byte at least, so a false claim fails before anything is allocated.
    const Parse parse = need(cursor, kind == TOKEN_MAP ? 2 * size : size);
    *token = (Token){.kind = kind, .size = (size_t)size, .data = (const char *)cursor->at};
    if (parse == PARSED && kind < TOKEN_ARRAY) {
        cursor->at += size;
    }
    return parse;
}

static Parse take_prefixed(Cursor *cursor, Token *token, TokenKind kind, size_t width) {
    uint64_t size = 0;
    const Parse parse = take_unsigned(cursor, width, &size);
    return parse != PARSED ? parse : take_sized(cursor, token, kind, size);
}

static Parse take_number(Cursor *cursor, Token *token, uint8_t tag) {
    const size_t width = (size_t)1 << (tag & 3);
    uint64_t bits = 0;
    const Parse parse = take_unsigned(cursor, width, &bits);
    token->kind = TOKEN_NUMBER;
    if (tag == 0xCB) {
        memcpy(&token->number, &bits, sizeof token->number);
    } else if (tag == 0xCA) {
        const uint32_t low_bits = (uint32_t)bits;
        float single = 0;
        memcpy(&single, &low_bits, sizeof single);
        token->number = single;
    } else if (tag < 0xD0) {
        token->number = (double)bits;
    } else {
        const uint64_t sign = (uint64_t)1 << (8 * width - 1);
        token->number = (double)(int64_t)((bits ^ sign) - sign);
    }
    return parse;
}

Parse cursor_next_any(Cursor *cursor, Token *token) {
    *token = (Token){.kind = TOKEN_NIL};
    const Parse parse = need(cursor, 1);
    if (parse != PARSED) {
        return parse;
    }
    const uint8_t tag = *cursor->at++;
    if (tag < 0x80 || tag >= 0xE0) {
        *token = (Token){.kind = TOKEN_NUMBER, .number = (int8_t)tag};
        return PARSED;
    }
    if (tag < 0xA0) {
        return take_sized(cursor, token, tag < 0x90 ? TOKEN_MAP : TOKEN_ARRAY, tag & 0x0FU);
    }
    if (tag < 0xC0) {
        return take_sized(cursor, token, TOKEN_TEXT, tag & 0x1FU);
    }
    if (tag >= 0xCA && tag <= 0xD3) {
        return take_number(cursor, token, tag);
    }
    if (tag >= 0xC4 && tag <= 0xC6) {
        return take_prefixed(cursor, token, TOKEN_BIN, (size_t)1 << (tag - 0xC4));
    }
    if (tag >= 0xD9 && tag <= 0xDB) {
        return take_prefixed(cursor, token, TOKEN_TEXT, (size_t)1 << (tag - 0xD9));
    }
    if (tag >= 0xDC) {
        return take_prefixed(cursor, token, tag < 0xDE ? TOKEN_ARRAY : TOKEN_MAP, tag & 1 ? 4 : 2);
    }
    if (tag == 0xC0 || tag == 0xC2 || tag == 0xC3) {
        token->kind = tag == 0xC0 ? TOKEN_NIL : TOKEN_BOOL;
        return PARSED;
    }
    failure_set(tag == 0xC1 ? "the writer marked its output as failed (byte 0xC1)"
                            : "a MessagePack extension type, which streams do not use");
    return PARSE_FAILED;
}

Parse cursor_skip_contents(Cursor *cursor, const Token *token, size_t depth) {
    if (depth >= NESTING_LIMIT) {
        failure_set("a record nests deeper than the limit of %d levels", NESTING_LIMIT);
        return PARSE_FAILED;
    }
    Parse parse = PARSED;
    const size_t items = token->kind == TOKEN_MAP ? 2 * token->size : token->size;
    for (size_t i = 0; i < items && parse == PARSED; i++) {
        parse = cursor_skip(cursor, depth + 1);
    }
    return parse;
}
