// Scales features to [0, 1], as scikit-learn's MinMaxScaler does.
#pragma once

#include "steps/transform.h"

typedef struct {
    bool shared; // one range for all columns; set this, and zero the rest
    size_t width;
    float *row, *lowest, *highest;
} MinmaxFitter;

bool minmax_observe(void *fitter, const Record *scan);
bool minmax_pack(void *fitter, Buffer *fitted);
void minmax_fitter_free(MinmaxFitter *fitter);
