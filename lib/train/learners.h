// The learners that recipes are made of.
#pragma once

#include "ingest/anchor_file.h"
#include "train/lesson.h"

typedef struct {
    size_t epochs; // 0 for the recipe's own
    double rate;   // likewise
} NetSettings;

// The settings must outlive the learner.
Learner augmented_net_learner(const NetSettings *settings, const Frame *frame);
Learner classic_position_learner(const NetSettings *settings);
Learner classic_area_learner(const NetSettings *settings);
Learner radio_map_learner(void);
Learner tuned_neighbours_learner(void);
Learner plain_neighbours_learner(const size_t *k);
Learner nearest_anchor_learner(const AnchorFile *anchors); // NULL to estimate where they are
