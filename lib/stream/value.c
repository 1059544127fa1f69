#include "stream/value.h"

#include "math/statistics.h"
#include "stream/cursor.h"

#include <math.h>

bool document_fits(Text record) {
    Cursor cursor = cursor_over(record);
    Token token;
    size_t count = 0;
    while (record.size > DOCUMENT_VALUE_LIMIT && count <= DOCUMENT_VALUE_LIMIT &&
           cursor.at < cursor.end && cursor_next(&cursor, &token) == PARSED) {
        count++;
    }
    return count <= DOCUMENT_VALUE_LIMIT ||
           fail("a head or a model's part has more than the limit of %d values",
                DOCUMENT_VALUE_LIMIT);
}

bool document_parse(Document *document, Text bytes) {
    document_free(document);
    Cursor cursor = cursor_over(bytes);
    const Parse parse = cursor_skip(&cursor, 0);
    if (parse != PARSED) {
        return parse == PARSE_SHORT ? fail("a record is cut short") : false;
    }
    if (!document_fits(cursor_since(&cursor, cursor.start))) {
        return false;
    }
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    const bool ok =
        msgpack_unpack_next(&unpacked, bytes.data, bytes.size, NULL) == MSGPACK_UNPACK_SUCCESS;
    document->root = unpacked.data;
    document->zone = msgpack_unpacked_release_zone(&unpacked);
    return ok || fail("out of memory while unpacking a record");
}

void document_free(Document *document) {
    if (document->zone != NULL) {
        msgpack_zone_free(document->zone);
    }
    *document = (Document){0};
}

static bool is(const Value *value, msgpack_object_type type) {
    return value != NULL && value->type == type;
}

const Value *value_find(const Value *map, const char *key) {
    for (size_t i = 0; is(map, MSGPACK_OBJECT_MAP) && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (text_is(value_text(&pair->key), key)) {
            return is(&pair->val, MSGPACK_OBJECT_NIL) ? NULL : &pair->val;
        }
    }
    return NULL;
}

size_t value_count(const Value *array) {
    return is(array, MSGPACK_OBJECT_ARRAY) ? array->via.array.size : 0;
}

const Value *value_at(const Value *array, size_t index) {
    return index < value_count(array) ? &array->via.array.ptr[index] : NULL;
}

Text value_text(const Value *value) {
    return is(value, MSGPACK_OBJECT_STR) && value->via.str.size > 0
               ? (Text){value->via.str.ptr, value->via.str.size}
               : text_of("");
}

double value_number(const Value *value) {
    if (is(value, MSGPACK_OBJECT_POSITIVE_INTEGER)) {
        return (double)value->via.u64;
    }
    if (is(value, MSGPACK_OBJECT_NEGATIVE_INTEGER)) {
        return (double)value->via.i64;
    }
    const bool is_float = is(value, MSGPACK_OBJECT_FLOAT32) || is(value, MSGPACK_OBJECT_FLOAT64);
    return is_float ? value->via.f64 : NAN;
}

bool value_is_true(const Value *value) {
    return is(value, MSGPACK_OBJECT_BOOLEAN) && value->via.boolean;
}

static bool invalid(const char *key) {
    return fail("'%s' is missing or damaged", key);
}

bool value_labels(const Value *map, Labels *labels) {
    *labels = (Labels){0};
    if (!is(map, MSGPACK_OBJECT_MAP)) {
        return fail("a place is missing or damaged");
    }
    for (size_t i = 0; i < map->via.map.size; i++) {
        const Value *value = &map->via.map.ptr[i].val;
        const Field field = field_named(value_text(&map->via.map.ptr[i].key));
        if (field >= LABEL_COUNT || is(value, MSGPACK_OBJECT_NIL)) {
            continue;
        }
        if (label_is_text(field) && is(value, MSGPACK_OBJECT_STR) &&
            text_is_utf8(value_text(value))) {
            label_set_text(labels, field, value_text(value));
        } else if (!label_is_text(field) && label_check_number(field, value_number(value))) {
            label_set_number(labels, field, value_number(value));
        } else {
            return invalid(field_names[field].data);
        }
    }
    return has_label(labels, FIELD_X) == has_label(labels, FIELD_Y) || invalid("y");
}

bool get_text(const Value *map, const char *key, Text *text) {
    const Value *value = value_find(map, key);
    *text = value_text(value);
    return is(value, MSGPACK_OBJECT_STR) || invalid(key);
}

bool get_number(const Value *map, const char *key, double *number) {
    *number = value_number(value_find(map, key));
    return isfinite(*number) || invalid(key);
}

bool get_size(const Value *map, const char *key, size_t lowest, size_t highest, size_t *size) {
    const Value *value = value_find(map, key);
    if (!is(value, MSGPACK_OBJECT_POSITIVE_INTEGER) || value->via.u64 < lowest ||
        value->via.u64 > highest) {
        return invalid(key);
    }
    *size = (size_t)value->via.u64;
    return true;
}

bool get_bin(const Value *map, const char *key, Text *bytes) {
    const Value *value = value_find(map, key);
    if (!is(value, MSGPACK_OBJECT_BIN)) {
        return invalid(key);
    }
    *bytes =
        value->via.bin.size > 0 ? (Text){value->via.bin.ptr, value->via.bin.size} : text_of("");
    return true;
}

bool get_doubles(const Value *map, const char *key, double *values, size_t count) {
    const Value *array = value_find(map, key);
    bool ok = is(array, MSGPACK_OBJECT_ARRAY) && value_count(array) == count;
    for (size_t i = 0; ok && i < count; i++) {
        values[i] = value_number(value_at(array, i));
        ok = isfinite(values[i]);
    }
    return ok || invalid(key);
}

bool get_names(const Value *map, const char *key, Names *names) {
    const Value *array = value_find(map, key);
    bool ok = is(array, MSGPACK_OBJECT_ARRAY);
    for (size_t i = 0; ok && i < value_count(array); i++) {
        const Value *name = value_at(array, i);
        ok = is(name, MSGPACK_OBJECT_STR) && names_add(names, value_text(name)) == i;
    }
    return ok || invalid(key);
}

static bool get_words(const Value *map, const char *key, size_t count, Text *bytes) {
    return get_bin(map, key, bytes) &&
           ((count <= bytes->size && bytes->size == count * sizeof(float)) || invalid(key));
}

bool get_floats(const Value *map, const char *key, float *values, size_t count) {
    Text bytes = {0};
    if (!get_words(map, key, count, &bytes)) {
        return false;
    }
    if (count > 0) {
        memcpy(values, bytes.data, bytes.size);
    }
    return all_finite(values, count) || invalid(key);
}

bool get_new_floats(const Value *map, const char *key, float **values, size_t count) {
    Text bytes = {0};
    if (!get_words(map, key, count, &bytes)) {
        return false;
    }
    *values = duplicate(bytes.data, count, sizeof(float));
    return all_finite(*values, count) || invalid(key);
}

bool get_new_indexes(const Value *map, const char *key, uint32_t **indexes, size_t count,
                     size_t limit) {
    Text bytes = {0};
    if (!get_words(map, key, count, &bytes)) {
        return false;
    }
    *indexes = duplicate(bytes.data, count, sizeof(uint32_t));
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        ok &= (*indexes)[i] < limit;
    }
    return ok || invalid(key);
}
