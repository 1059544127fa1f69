#include "base/anchor.h"

#include "base/failure.h"

#include <ctype.h>

enum { SEPARATED_MAC_SIZE = 17 };

Text anchor_canonical(Text name, char storage[MAC_DIGITS]) {
    const bool separated = name.size == SEPARATED_MAC_SIZE;
    if (!separated && name.size != MAC_DIGITS) {
        return name;
    }
    size_t digits = 0;
    for (size_t i = 0; i < name.size; i++) {
        const unsigned char letter = (unsigned char)name.data[i];
        if (separated && i % 3 == 2) {
            if (letter != ':' && letter != '-') {
                return name;
            }
        } else if (isxdigit(letter)) {
            storage[digits++] = (char)tolower(letter);
        } else {
            return name;
        }
    }
    return (Text){storage, MAC_DIGITS};
}

size_t anchor_find(const Names *anchors, Text name) {
    const size_t index = names_find(anchors, name);
    if (index != NOT_FOUND) {
        return index;
    }
    char storage[MAC_DIGITS];
    const Text canonical = anchor_canonical(name, storage);
    return canonical.data == name.data ? NOT_FOUND : names_find(anchors, canonical);
}

bool anchor_add(Names *anchors, Text name, size_t *index) {
    *index = anchor_find(anchors, name);
    if (*index != NOT_FOUND) {
        return true;
    }
    if (anchors->count == ANCHOR_LIMIT) {
        return fail("more than %d anchors; keep the fixed ones with rssi-select --anchor",
                    ANCHOR_LIMIT);
    }
    char storage[MAC_DIGITS];
    *index = names_add(anchors, anchor_canonical(name, storage));
    return true;
}
