// The step of featx: images to features. Its transform is featx_transform.
#pragma once

#include "nn/shape.h"
#include "steps/transform.h"

enum { FEATX_VGG19, FEATX_VGG16, FEATX_RESNET50, FEATX_DENSENET121, FEATX_PIXELS, FEATX_COUNT };
extern const char *const featx_names[FEATX_COUNT + 1]; // ends in NULL

// From here on weights come from this file instead of the cache. A model never names a path.
void featx_use_weights(const char *path);

typedef struct {
    int extractor;
    Shape image; // of the first, which all must share
    uint32_t fingerprint;
} FeatxFitter;

bool featx_check_weights(FeatxFitter *fitter); // first, to fail before any input is read
bool featx_observe(void *fitter, const Record *scan);
bool featx_pack(void *fitter, Buffer *fitted);
