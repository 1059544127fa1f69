// Order statistics.
#pragma once

#include <stddef.h>

void sort_doubles(double *values, size_t count);

// Interpolates linearly between ranks, as NumPy does. NaN for no values.
double sorted_quantile(const double *sorted, size_t count, double share);
double quantile(const double *values, size_t count, double share);
