// Makes up the scans that a survey lacks: between its points, from other devices, with anchors
// lost or out of place.
#pragma once

#include "train/cells.h"

enum { PARTNER_CELLS = 6 };

typedef struct {
    size_t cells[PARTNER_CELLS];
    size_t count;
} Partners;

typedef struct {
    const Lesson *lesson;
    Random *random;
    float strength; // 1 is usual
    Cells cells;
    Partners *partners;
    float *normals; // a table to draw from, which is far quicker than computing each
    float *others;  // by anchor: the partner's strengths, otherwise 0
    Heard *heard;
} Augmenter;

typedef struct {
    const Row *row; // the one that it takes most after
    Spot spot;
    Fingerprint print; // lasts until the next draw; empty without a Norm
} Sample;

void augmenter_start(Augmenter *augmenter, Lesson *lesson, float strength);
Sample augmenter_draw(Augmenter *augmenter);
float augmenter_normal(Augmenter *augmenter);
void augmenter_free(Augmenter *augmenter);
