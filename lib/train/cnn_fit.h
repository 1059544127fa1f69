// Builds and trains one image network.
#pragma once

#include "model/image_input.h"
#include "nn/rate_test.h"
#include "train/image_folds.h"

typedef enum { CNN_COMPACT, CNN_CLASSIC } CnnArch;
extern const char *const cnn_arch_names[]; // ends in NULL

typedef struct {
    CnnArch arch;
    size_t epochs; // 0 for the architecture's own
    double rate;   // 0 to find it by the range test
    double validate;
    uint64_t seed;
} CnnPlan;

// Losses and accuracies are those of the classes, also when the outputs are finer.
typedef enum {
    CURVE_LOSS,
    CURVE_ACCURACY,
    CURVE_VALIDATION_LOSS,
    CURVE_VALIDATION_ACCURACY,
    CURVE_COUNT
} CnnCurve;

// Set the first four and zero the rest.
typedef struct {
    const ImageSet *set;
    const CnnPlan *plan;
    const ImageInput *input;
    ImageFold *fold; // held out, and given its logits; NULL to learn from every image
    Network network;
    double *curves[CURVE_COUNT]; // a value for each epoch; the last two only for a fold of series
} CnnFit;

ImageInput cnn_input(const ImageSet *set, CnnArch arch);
size_t cnn_usual_epochs(const ImageSet *set, CnnArch arch);
RateTest cnn_rate_test(const CnnFit *fit);

// Needs the plan's epochs and rate. Several may run at once. False if the training diverged.
bool cnn_fit(CnnFit *fit);
void cnn_fit_free(CnnFit *fit);
