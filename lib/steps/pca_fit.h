// Fits the step that pca_transform applies.
#pragma once

#include "math/principal.h"
#include "stream/record.h"

// Set the options, 0 for those not given, and zero the rest.
typedef struct {
    int64_t components;
    double variance;
    Sample sample;
} PcaFitter;

bool pca_observe(void *fitter, const Record *scan);
bool pca_pack(void *fitter, Buffer *fitted);
