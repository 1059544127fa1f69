// Gaussian-process interpolation of one noisy field.
#pragma once

#include <stddef.h>

// The Matern 3/2 correlation at `count` distances, given in units of the field's length. In place.
void matern(float *distances, size_t count);

// `covariance` is count x count, noise included; only its lower triangle is read, and it is
// spoiled. Turns `values` into the weights whose dot product with a point's covariances predicts
// it.
void kriging_solve(float *covariance, float *values, size_t count);
