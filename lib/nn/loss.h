// Losses over a range of a network's output columns. Each returns the mean over the rows and
// writes `weight` times its gradient into the same columns of `gradient`.
#pragma once

#include <stddef.h>

typedef struct {
    const float *output;
    float *gradient;
    size_t rows, stride; // of both
    size_t first, count; // the columns
    float weight;
} Scored;

// Euclidean distance. `targets` is rows x count; a row that starts with NaN adds nothing.
double loss_distance(const Scored *scored, const float *targets);

// Cross-entropy of the softmax. A class of `count` or more adds nothing.
double loss_classes(const Scored *scored, const size_t *classes);

// The same for rows x count shares. A row sums to its own weight: usually 1, or 0 to add nothing.
double loss_shares(const Scored *scored, const float *shares);
