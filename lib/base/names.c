#include "base/names.h"

#include "base/memory.h"

enum { SLOTS_PER_NAME = 4, FIRST_SLOT_COUNT = 64 };

static inline bool same_name(Text a, Text b) {
    if (a.size != b.size || a.size > TEXT_ENDS) {
        return text_equals(a, b);
    }
    const TextEnds ours = text_ends(a), theirs = text_ends(b);
    return ours.first == theirs.first && ours.last == theirs.last;
}

static inline uint32_t *slot_for(const Names *names, Text name) {
    const size_t mask = names->slot_count - 1;
    for (size_t at = (size_t)text_hash(name) & mask;; at = (at + 1) & mask) {
        const uint32_t entry = names->slots[at];
        if (entry == 0 || same_name(names->items[entry - 1], name)) {
            return &names->slots[at];
        }
    }
}

size_t names_find(const Names *names, Text name) {
    const uint32_t entry = names->count == 0 ? 0 : *slot_for(names, name);
    return entry == 0 ? NOT_FOUND : entry - 1;
}

static void add_slots(Names *names) {
    free(names->slots);
    names->slot_count = larger(2 * names->slot_count, FIRST_SLOT_COUNT);
    names->slots = NEW(uint32_t, names->slot_count);
    for (size_t i = 0; i < names->count; i++) {
        *slot_for(names, names->items[i]) = (uint32_t)i + 1;
    }
}

size_t names_add(Names *names, Text name) {
    if (names->count * SLOTS_PER_NAME >= names->slot_count) {
        add_slots(names);
    }
    uint32_t *slot = slot_for(names, name);
    if (*slot == 0) {
        RESERVE(names->items, names->capacity, names->count + 1);
        names->items[names->count++] = (Text){text_copy(name), name.size};
        *slot = (uint32_t)names->count;
    }
    return *slot - 1;
}

void names_free(Names *names) {
    for (size_t i = 0; i < names->count; i++) {
        free((void *)names->items[i].data);
    }
    free(names->items);
    free(names->slots);
    *names = (Names){0};
}
