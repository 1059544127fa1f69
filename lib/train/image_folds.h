// Ways to hold images out. Whole series tell how a model does at the survey points; whole places
// tell how it does between them.
#pragma once

#include "math/random.h"
#include "train/image_set.h"

enum { IMAGE_FOLDS = 5, TRIAL_LIMIT = 400 };

typedef struct {
    bool holds_places;
    bool *held;     // for each image
    size_t *trials; // the held-out images that are scored: an even sample of many
    size_t trial_count;
    float *logits; // for each trial, from a network that did not see it; NULL if none was trained
} ImageFold;

typedef struct {
    ImageFold items[2 * IMAGE_FOLDS]; // those of series come first
    size_t count, series_count;
} ImageFolds;

// A fold of series holds about `share` of them, and never all of a class. Without series, each
// class's recording is cut into stretches. No fold is empty, so there may be none.
ImageFolds image_folds(const ImageSet *set, double share, double metres_per_unit, Random *random);
void image_folds_free(ImageFolds *folds);
