// Lloyd's k-means, for rows that lie around the origin.
#pragma once

#include "math/centres.h"

typedef struct {
    size_t k, restarts, rounds;
    uint64_t seed;
} KmeansPlan;

typedef struct {
    float *centres;    // k x width, in the order of their first rows
    uint32_t *nearest; // for each row
    double inertia;    // the sum of the squared distances
    size_t rounds;
} Clusters;

// The best of the restarts. No cluster is empty; false means that too few rows differ for that.
bool kmeans(Rows rows, KmeansPlan plan, Clusters *clusters);
void clusters_free(Clusters *clusters);
