// Numbers distinct byte strings 0, 1, 2... in order of arrival. A zeroed Names is empty and ready.
#pragma once

#include "base/text.h"

#define NOT_FOUND SIZE_MAX

typedef struct {
    Text *items; // owned copies that end in NUL and never move
    size_t count;
    size_t capacity;
    uint32_t *slots; // index + 1, or 0 for an empty slot
    size_t slot_count;
} Names;

size_t names_find(const Names *names, Text name); // or NOT_FOUND
size_t names_add(Names *names, Text name);        // the old index if it is there already
void names_free(Names *names);
