// Moves rows of floats to the origin, where their products lose least to rounding.
#pragma once

#include <stddef.h>

// Writes the mean of each column and subtracts it. Returns the sum of the squares that remain,
// which is not finite if a product of two rows could overflow.
double centre_rows(float *rows, size_t count, size_t width, float *mean);

// sums += scale * values
void doubles_add_floats(double *restrict sums, double scale, const float *restrict values,
                        size_t count);
