#include "base/text.h"

#include "base/memory.h"

int text_compare(Text a, Text b) {
    const size_t shared = smaller(a.size, b.size);
    const int order = shared == 0 ? 0 : memcmp(a.data, b.data, shared);
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

char *text_copy(Text text) {
    char *copy = allocate(text.size + 1, 1);
    return text.size == 0 ? copy : memcpy(copy, text.data, text.size);
}

size_t text_character_size(Text text) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text.size == 0) {
        return 0;
    }
    const uint8_t lead = (uint8_t)text.data[0];
    if (lead < 0x80) {
        return 1;
    }
    const size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || size > text.size) {
        return 0;
    }
    uint32_t code = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)text.data[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | ((uint8_t)text.data[i] & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < lowest[size] || code > 0x10FFFF || surrogate ? 0 : size;
}

bool text_is_utf8(Text text) {
    size_t at = 0;
    while (at < text.size && (uint8_t)text.data[at] < 0x80) {
        at++;
    }
    for (size_t size = 0; at < text.size; at += size) {
        size = text_character_size((Text){text.data + at, text.size - at});
        if (size == 0) {
            return false;
        }
    }
    return true;
}

void text_make_printable(char *data, size_t size) {
    for (size_t at = 0; at < size;) {
        const uint8_t lead = (uint8_t)data[at];
        const size_t length = text_character_size((Text){data + at, size - at});
        const bool c1_control = length == 2 && lead == 0xC2 && (uint8_t)data[at + 1] < 0xA0;
        if (length == 0 || lead < ' ' || lead == 0x7F || c1_control) {
            data[at++] = '?';
        } else {
            at += length;
        }
    }
}
