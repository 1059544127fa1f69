// What a survey says about every place of the site, surveyed or not: how loud each anchor is there
// and how often it is heard. The radio map packs it, and the augmenter moves scans across it.
#pragma once

#include "train/tally.h"

typedef struct {
    float level, chance;
} Signal;

typedef struct {
    Cells cells;
    Places places; // the first are the cells' centres
    Tally tally;
    float *shares;   // of the ground that each place stands for; 1 at most
    Signal *signals; // places x anchors
} Atlas;

void atlas_draw(Atlas *atlas, const Lesson *lesson); // the survey must have a Norm
void atlas_free(Atlas *atlas);

static inline const Signal *atlas_signals(const Atlas *atlas, size_t place) {
    return atlas->signals + place * atlas->tally.anchors;
}
