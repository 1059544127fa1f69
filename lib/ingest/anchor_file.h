// Where the anchors are: a table of anchor, x, y and optionally z, floor and zone.
#pragma once

#include "base/names.h"
#include "stream/labels.h"

typedef struct {
    Names names;    // canonical, so look them up with anchor_find()
    Labels *places; // one per name: x and y, and whichever of z, floor and zone were given
    size_t capacity;
    Names texts; // owns the zones
} AnchorFile;

// Fills a zeroed AnchorFile. Free it whether or not this succeeds.
bool anchor_file_read(AnchorFile *file, const char *path);
void anchor_file_free(AnchorFile *file);
