// The learning-rate range test, as fastai's lr_find() runs it.
#pragma once

#include "nn/train.h"

enum { RATE_TEST_STEPS = 100 };

typedef struct {
    double rates[RATE_TEST_STEPS], losses[RATE_TEST_STEPS]; // the losses are smoothed and finite
    size_t count;
    double chosen;
} RateTest;

// Trains a copy of the network at rates rising from 1e-7 to 10, until the loss runs away.
// The training's rate, schedule, epochs and after_epoch are not used.
RateTest rate_test(const Network *network, const Training *training);

// fastai's valley rule: an index about halfway along the longest descent of the losses.
size_t valley_index(const double *losses, size_t count);
