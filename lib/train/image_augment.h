// Makes new images of a survey point from those taken there: each column resamples the readings of
// one of them, and shifts as another day or device would shift it.
#pragma once

#include "math/random.h"
#include "train/image_set.h"

typedef struct {
    const ImageSet *set;
    size_t *starts, *members; // the usable images of each spot
    uint8_t *pixels;
} Augmenter;

Augmenter augmenter_new(const ImageSet *set, const size_t *usable, size_t count);
const uint8_t *augmenter_draw(Augmenter *augmenter, size_t image, Random *random);
void augmenter_free(Augmenter *augmenter);
