// Makes up the scans that a survey lacks: between its points, from other devices, with anchors
// lost or out of place.
#pragma once

#include "train/atlas.h"

enum { PARTNER_CELLS = 6 };

typedef struct {
    size_t cells[PARTNER_CELLS];
    size_t count;
} Partners;

typedef struct {
    const Lesson *lesson;
    Random *random;
    Atlas atlas;        // only its cells, unless there are readings and positions
    const Cells *cells; // the atlas's
    Partners *partners; // of each cell: those whose scans are mixed with its own
    Partners *sources;  // of each place of the atlas: the cells whose scans are moved there
    float *normals;     // a table to draw from, which is far quicker than computing each
    float *marks;       // by anchor; all 0 between draws
    Heard *heard;
} Augmenter;

typedef struct {
    const Row *row; // the one that it takes most after
    Spot spot;
    uint32_t area;
    Fingerprint print; // lasts until the next draw; empty without a Norm
} Sample;

void augmenter_start(Augmenter *augmenter, Lesson *lesson); // it must not move afterwards
Sample augmenter_draw(Augmenter *augmenter);
float augmenter_normal(Augmenter *augmenter);
void augmenter_free(Augmenter *augmenter);
