// Chooses the number of clusters by cross-validation. The clusters of each fold's training rows
// are read as a mixture of round Gaussians, which is scored by the likelihood of the held-out
// rows. The smallest K within one standard error of the best is chosen.
#pragma once

#include "math/centres.h"

enum { CHOICE_LIMIT = 64, FEWEST_CHOICE_GROUPS = 3 };

typedef struct {
    size_t count; // of the K tried, which run from 2 up
    double scores[CHOICE_LIMIT];
    size_t chosen;
} KChoice;

// Rows of one group, numbered from 0, are held out together. NULL makes each row a group.
KChoice choose_k(Rows rows, const uint32_t *groups, size_t group_count, size_t most, uint64_t seed);
