// Fits an image model's doubt to its folds, and scores them.
#pragma once

#include "model/image_doubt.h"
#include "train/image_folds.h"

typedef struct {
    size_t images;
    double accuracy; // over those whose class was left in the training images; NaN for none
    double error;    // the mean distance to the answer, in the user's units; NaN without positions
} HeldOutScore;

typedef struct {
    ImageDoubt doubt;
    HeldOutScore series, places;
} ImageCalibration;

ImageCalibration image_calibrate(const ImageSet *set, const ImageFolds *folds);
void image_calibration_pack(Buffer *model, const ImageCalibration *calibration);
