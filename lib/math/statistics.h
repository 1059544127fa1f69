// Summaries of a list of numbers.
#pragma once

#include <stdbool.h>
#include <stddef.h>

void sort_doubles(double *values, size_t count);

// Interpolates linearly between ranks, as NumPy does. NaN for no values.
double sorted_quantile(const double *sorted, size_t count, double share);
double quantile(const double *values, size_t count, double share);

bool all_finite(const float *values, size_t count);
