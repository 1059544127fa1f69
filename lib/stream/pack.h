// Appends MessagePack values to a Buffer.
#pragma once

#include "base/buffer.h"
#include "base/names.h"

#include <msgpack.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are stored as they lie");

static inline int pack_sink(void *buffer, const char *data, size_t size) {
    buffer_append(buffer, data, size);
    return 0;
}

#define PACKER(buffer) (&(msgpack_packer){buffer, pack_sink})

static inline void pack_nil(Buffer *out) {
    msgpack_pack_nil(PACKER(out));
}

static inline void pack_bool(Buffer *out, bool value) {
    (value ? msgpack_pack_true : msgpack_pack_false)(PACKER(out));
}

static inline void pack_integer(Buffer *out, int64_t value) {
    msgpack_pack_int64(PACKER(out), value);
}

static inline void pack_size(Buffer *out, size_t value) {
    msgpack_pack_uint64(PACKER(out), value);
}

static inline void pack_double(Buffer *out, double value) {
    msgpack_pack_double(PACKER(out), value);
}

// A whole number takes one or two bytes instead of nine. For dBm, powers and the like.
static inline void pack_number(Buffer *out, double value) {
    if (value > -1e9 && value < 1e9 && value == (int32_t)value) {
        pack_integer(out, (int32_t)value);
    } else {
        pack_double(out, value);
    }
}

static inline void pack_text(Buffer *out, Text text) {
    if (text.size > TEXT_ENDS) {
        msgpack_pack_str(PACKER(out), text.size);
        buffer_append_text(out, text);
        return;
    }
    const TextEnds ends = text_ends(text);
    char *at = buffer_extend(out, 1 + text.size);
    *at = (char)(0xA0 | text.size);
    text_put_ends(at + 1, text.size, ends);
}

static inline void pack_string(Buffer *out, const char *string) {
    pack_text(out, text_of(string));
}

static inline void pack_bin(Buffer *out, const void *data, size_t size) {
    msgpack_pack_bin(PACKER(out), size);
    buffer_append(out, data, size);
}

static inline void pack_floats(Buffer *out, const float *values, size_t count) {
    pack_bin(out, values, count * sizeof *values);
}

static inline void pack_array(Buffer *out, size_t count) {
    msgpack_pack_array(PACKER(out), count);
}

static inline void pack_map(Buffer *out, size_t count) {
    msgpack_pack_map(PACKER(out), count);
}

static inline void pack_value(Buffer *out, const msgpack_object *value) {
    msgpack_pack_object(PACKER(out), *value);
}

void pack_doubles(Buffer *out, const double *values, size_t count); // a plain array
void pack_names(Buffer *out, const Names *names);                   // an array of text

// A map that counts its own pairs, for heads and models:
//     Map map = map_begin(out);
//     pack_size(map_key(&map, "rows"), rows);
typedef struct {
    Buffer *out;
    size_t start;
    uint16_t count;
} Map;

Map map_begin(Buffer *out);
Map map_begin_record(Buffer *out, const char *type);
Buffer *map_key(Map *map, const char *key); // pack exactly one value into the result
