#include "stream/pack.h"

enum { MAP16_TAG = 0xDE };

void pack_doubles(Buffer *out, const double *values, size_t count) {
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_double(out, values[i]);
    }
}

void pack_names(Buffer *out, const Names *names) {
    pack_array(out, names->count);
    for (size_t i = 0; i < names->count; i++) {
        pack_text(out, names->items[i]);
    }
}

Map map_begin(Buffer *out) {
    const Map map = {out, out->size, 0};
    buffer_append(out, (const uint8_t[]){MAP16_TAG, 0, 0}, 3);
    return map;
}

Map map_begin_record(Buffer *out, const char *type) {
    Map map = map_begin(out);
    pack_string(map_key(&map, "type"), type);
    return map;
}

Buffer *map_key(Map *map, const char *key) {
    map->count++;
    map->out->data[map->start + 1] = (char)(map->count >> 8);
    map->out->data[map->start + 2] = (char)map->count;
    pack_string(map->out, key);
    return map->out;
}
