// Greedy k-means++: each centre is the best of a few rows, drawn by their squared distance from
// the centres so far.
#pragma once

#include "math/centres.h"
#include "math/random.h"

// `squares` holds each row's squared length.
void seed_centres(Rows rows, const float *squares, size_t k, Random *random, float *centres);
