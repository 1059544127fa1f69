// What counts as the same anchor, and as a reading.
#pragma once

#include "base/names.h"

enum { ANCHOR_LIMIT = 65536, MAC_DIGITS = 12 };

// Receivers write 0, 100, 127, -200 and NaN for "not heard".
static inline bool is_heard(double dbm) {
    return dbm < 0 && dbm > -200;
}

// A MAC address in any spelling becomes twelve lower-case digits in `storage`.
// Any other name comes back as it is.
Text anchor_canonical(Text name, char storage[MAC_DIGITS]);

// names_find and names_add for a list of canonical names. Adding fails past ANCHOR_LIMIT.
size_t anchor_find(const Names *anchors, Text name);
bool anchor_add(Names *anchors, Text name, size_t *index);
