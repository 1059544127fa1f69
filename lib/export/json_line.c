#include "export/json_line.h"

#include "export/decimal.h"
#include "ingest/guard.h"
#include "ingest/vocabulary.h"
#include "stream/value.h"

#include <inttypes.h>
#include <math.h>

static inline void put(Buffer *out, const char *string) {
    buffer_append_text(out, text_of(string));
}

static void put_text(Buffer *out, Text text) {
    put(out, "\"");
    size_t plain = 0; // where the run that needs no escapes began
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        const uint8_t lead = (uint8_t)text.data[at];
        const Text rest = {text.data + at, text.size - at};
        size = 1;
        if (lead >= ' ' && lead < 0x7F && lead != '"' && lead != '\\') {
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
    put(out, "\"");
}

static void put_bytes(Buffer *out, const msgpack_object_bin *bin) {
    static const char digits[] = "0123456789abcdef";
    put(out, "{\"" BIN_KEY "\":\"");
    char *at = buffer_extend(out, 2 * (size_t)bin->size);
    for (size_t i = 0; i < bin->size; i++) {
        *at++ = digits[(uint8_t)bin->ptr[i] >> 4];
        *at++ = digits[bin->ptr[i] & 15];
    }
    put(out, "\"}");
}

static void put_features(Buffer *out, const msgpack_object_bin *bin) {
    put(out, "[");
    for (size_t at = 0; at + sizeof(float) <= bin->size; at += sizeof(float)) {
        float feature = 0;
        memcpy(&feature, bin->ptr + at, sizeof feature);
        put(out, at > 0 ? "," : "");
        isfinite(feature) ? decimal_append_float(out, feature) : put(out, "null");
    }
    put(out, "]");
}

static void put_value(Buffer *out, const Value *value);

static void put_key(Buffer *out, const Value *key) {
    Buffer spelled = {0};
    if (key->type == MSGPACK_OBJECT_STR) {
        put_text(out, value_text(key));
    } else if (key->type == MSGPACK_OBJECT_MAP || key->type == MSGPACK_OBJECT_ARRAY) {
        put(out, "\"?\""); // spelling it out would double its quotes at each level
    } else {
        put_value(&spelled, key);
        put_text(out, buffer_text(&spelled));
    }
    buffer_free(&spelled);
    put(out, ":");
}

static void put_pairs(Buffer *out, const msgpack_object_map *map, bool is_record) {
    for (size_t i = 0; i < map->size; i++) {
        const msgpack_object_kv *pair = &map->ptr[i];
        put(out, i > 0 ? "," : "");
        put_key(out, &pair->key);
        if (is_record && pair->val.type == MSGPACK_OBJECT_BIN &&
            text_is(value_text(&pair->key), "features")) {
            put_features(out, &pair->val.via.bin);
        } else {
            put_value(out, &pair->val);
        }
    }
}

static void put_value(Buffer *out, const Value *value) {
    switch (value->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        put(out, value->via.boolean ? "true" : "false");
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        value->via.u64 <= UINT32_MAX ? decimal_append(out, (double)value->via.u64, false)
                                     : buffer_printf(out, "%" PRIu64, value->via.u64);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        value->via.i64 >= INT32_MIN ? decimal_append(out, (double)value->via.i64, false)
                                    : buffer_printf(out, "%" PRId64, value->via.i64);
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        isfinite(value->via.f64) ? decimal_append(out, value->via.f64, true) : put(out, "null");
        break;
    case MSGPACK_OBJECT_STR:
        put_text(out, value_text(value));
        break;
    case MSGPACK_OBJECT_BIN:
        put_bytes(out, &value->via.bin);
        break;
    case MSGPACK_OBJECT_ARRAY:
        put(out, "[");
        for (size_t i = 0; i < value->via.array.size; i++) {
            put(out, i > 0 ? "," : "");
            put_value(out, &value->via.array.ptr[i]);
        }
        put(out, "]");
        break;
    case MSGPACK_OBJECT_MAP:
        put(out, "{");
        put_pairs(out, &value->via.map, false);
        put(out, "}");
        break;
    default:
        put(out, "null");
    }
}

bool json_line_append(Buffer *out, const Record *record, double metres_per_unit) {
    Document document = {0};
    const bool ok = document_parse(&document, record->bytes);
    if (ok) {
        put(out, "{");
        put_pairs(out, &document.root.via.map, true);
        if (metres_per_unit > 0) {
            put(out, ",\"" SCALE_HEADING "\":");
            decimal_append(out, metres_per_unit, false);
        }
        put(out, "}\n");
    }
    document_free(&document);
    return ok;
}
