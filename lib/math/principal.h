// Principal components, from the smaller of the covariance and the Gram matrix. If both are large,
// the leading components are found by subspace iteration instead.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Set the width and zero the rest. Narrow rows are folded into their moments as they come.
typedef struct {
    size_t width, count;
    float *held;
    size_t held_count, held_capacity;
    double *mean, *scatter; // of the rows that are no longer held
} Sample;

float *sample_add_row(Sample *sample); // the caller fills it
void sample_free(Sample *sample);

typedef struct {
    size_t count;
    float *mean, *axes; // count x width; each axis has its largest entry positive
    double *variances, total_variance;
} Components;

// Keeps the fewest components that explain `share` of the variance, but no more than `most`.
// It uses the sample up.
bool principal_components(Sample *sample, size_t most, double share, Components *components);
void components_free(Components *components);
