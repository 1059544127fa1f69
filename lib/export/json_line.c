#include "export/json_line.h"

#include "export/decimal.h"
#include "ingest/guard.h"
#include "ingest/vocabulary.h"
#include "stream/cursor.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>

enum { TAG_TRUE = 0xC3, TAG_FLOAT32 = 0xCA, TAG_FLOAT64, TAG_UINT64 = 0xCF, TAG_INT64 = 0xD3 };

static inline void put(Buffer *out, const char *string) {
    buffer_append_text(out, text_of(string));
}

static void put_escaped(Buffer *out, Text text, bool is_json) {
    size_t plain = 0; // where the run that needs no escapes began
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        const uint8_t lead = (uint8_t)text.data[at];
        const Text rest = {text.data + at, text.size - at};
        size = 1;
        if (lead >= ' ' && lead < 0x7F && (is_json || (lead != '"' && lead != '\\'))) {
            continue;
        }
        const size_t character = text_character_size(rest);
        size = larger(character, 1);
        if (character > 1 && control_size(rest) == 0) {
            continue;
        }
        buffer_append(out, text.data + plain, at - plain);
        plain = at + size;
        if (lead == '"' || lead == '\\') {
            buffer_printf(out, "\\%c", lead);
        } else {
            buffer_printf(out, "\\u%04x", character == 0 ? 0xFFFDU : (uint8_t)rest.data[size - 1]);
        }
    }
    buffer_append(out, text.data + plain, text.size - plain);
}

static void put_text(Buffer *out, Text text) {
    put(out, "\"");
    put_escaped(out, text, false);
    put(out, "\"");
}

void json_append_printable(Buffer *out, Text json) {
    put_escaped(out, json, true);
}

static void put_bytes(Buffer *out, Text bytes) {
    static const char digits[] = "0123456789abcdef";
    put(out, "{\"" BIN_KEY "\":\"");
    char *at = buffer_extend(out, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        *at++ = digits[(uint8_t)bytes.data[i] >> 4];
        *at++ = digits[bytes.data[i] & 15];
    }
    put(out, "\"}");
}

static void put_features(Buffer *out, Text bytes) {
    put(out, "[");
    for (size_t at = 0; at + sizeof(float) <= bytes.size; at += sizeof(float)) {
        float feature = 0;
        memcpy(&feature, bytes.data + at, sizeof feature);
        put(out, at > 0 ? "," : "");
        isfinite(feature) ? decimal_append_float(out, feature) : put(out, "null");
    }
    put(out, "]");
}

// `packed` starts at the number's tag, which tells what a double cannot: its type, and all 64 bits.
static void put_number(Buffer *out, double number, const uint8_t *packed) {
    uint64_t bits = 0;
    if (*packed == TAG_UINT64 || *packed == TAG_INT64) {
        memcpy(&bits, packed + 1, sizeof bits);
        *packed == TAG_UINT64 ? buffer_printf(out, "%" PRIu64, be64toh(bits))
                              : buffer_printf(out, "%" PRId64, (int64_t)be64toh(bits));
    } else if (isfinite(number)) {
        decimal_append(out, number, *packed == TAG_FLOAT32 || *packed == TAG_FLOAT64);
    } else {
        put(out, "null");
    }
}

static void put_value(Buffer *out, Cursor *cursor, bool is_features);

// Returns the key if it is text.
static Text put_key(Buffer *out, Cursor *cursor) {
    Cursor start = *cursor;
    Token key;
    cursor_next(cursor, &key);
    if (key.kind == TOKEN_TEXT) {
        put_text(out, token_text(&key));
        return token_text(&key);
    }
    if (key.kind == TOKEN_MAP || key.kind == TOKEN_ARRAY) {
        cursor_skip_contents(cursor, &key, 0);
        put(out, "\"?\""); // spelling it out would double its quotes at each level
    } else {
        Buffer spelled = {0};
        put_value(&spelled, &start, false);
        put_text(out, buffer_text(&spelled));
        buffer_free(&spelled);
    }
    return (Text){0};
}

static void put_pairs(Buffer *out, Cursor *cursor, size_t count, bool is_record) {
    for (size_t i = 0; i < count; i++) {
        put(out, i > 0 ? "," : "");
        const Text key = put_key(out, cursor);
        put(out, ":");
        put_value(out, cursor, is_record && text_is(key, "features"));
    }
}

static void put_value(Buffer *out, Cursor *cursor, bool is_features) {
    const uint8_t *packed = cursor->at;
    Token token;
    cursor_next(cursor, &token);
    switch (token.kind) {
    case TOKEN_NIL:
        put(out, "null");
        break;
    case TOKEN_BOOL:
        put(out, *packed == TAG_TRUE ? "true" : "false");
        break;
    case TOKEN_NUMBER:
        put_number(out, token.number, packed);
        break;
    case TOKEN_TEXT:
        put_text(out, token_text(&token));
        break;
    case TOKEN_BIN:
        (is_features ? put_features : put_bytes)(out, token_text(&token));
        break;
    case TOKEN_ARRAY:
        put(out, "[");
        for (size_t i = 0; i < token.size; i++) {
            put(out, i > 0 ? "," : "");
            put_value(out, cursor, false);
        }
        put(out, "]");
        break;
    case TOKEN_MAP:
        put(out, "{");
        put_pairs(out, cursor, token.size, false);
        put(out, "}");
    }
}

bool json_line_append(Buffer *out, const Record *record, double metres_per_unit) {
    Cursor cursor = cursor_over(record->bytes);
    Token map;
    if (cursor_next(&cursor, &map) != PARSED || map.kind != TOKEN_MAP) {
        return fail("a record is not a map");
    }
    put(out, "{");
    put_pairs(out, &cursor, map.size, true);
    if (metres_per_unit > 0) {
        put(out, ",\"" SCALE_HEADING "\":");
        decimal_append(out, metres_per_unit, false);
    }
    put(out, "}\n");
    return true;
}
