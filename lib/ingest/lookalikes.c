#include "ingest/lookalikes.h"

#include "ingest/source.h"

#include <ctype.h>

enum { WATCHED_NAMES = 1000, WATCHED_SIZE = 200 };

static Text fold(Buffer *key, Text name) {
    key->size = 0;
    buffer_extend(key, 0);
    for (size_t i = 0; i < name.size; i++) {
        const uint8_t byte = (uint8_t)name.data[i];
        const bool before_digit = i + 1 < name.size && is_digit(name.data[i + 1]);
        if (starts_with(text_after(name, i), "\xC2\xA0")) {
            i++;
        } else if (isalnum(byte) || byte >= 0x80 || before_digit) { // room 1.12 is not room 11.2
            *buffer_extend(key, 1) = (char)tolower(byte);
        }
    }
    return buffer_text(key);
}

void lookalikes_add(Lookalikes *lookalikes, Text name) {
    Names *typed = &lookalikes->typed;
    const size_t known = typed->count;
    if (lookalikes->found || known == WATCHED_NAMES || name.size > WATCHED_SIZE ||
        names_add(typed, name) < known) {
        return;
    }
    const size_t twin = names_add(&lookalikes->folded, fold(&lookalikes->key, name));
    lookalikes->found = twin < known;
    lookalikes->pair[0] = typed->items[twin];
    lookalikes->pair[1] = typed->items[known];
}

void lookalikes_free(Lookalikes *lookalikes) {
    names_free(&lookalikes->typed);
    names_free(&lookalikes->folded);
    buffer_free(&lookalikes->key);
    *lookalikes = (Lookalikes){0};
}
