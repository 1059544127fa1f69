// What the trials teach: each learner's best variant, the blend, the doubt, and the error to
// expect.
#pragma once

#include "model/blend.h"
#include "train/trials.h"

typedef struct {
    double error;    // mean, in the site's frame; NaN without positions
    double hit_rate; // NaN with one area only
} Score;

// Opinions lie one for each trial; those of several learners lie one learner after another.
typedef struct {
    const Site *site;
    const Trials *trials;
    bool by_areas; // judges the areas, and not the positions
} Jury;

// Leaves out the disturbed trials.
Score jury_score(const Jury *jury, const Opinion *opinions);

size_t jury_choose_variant(const Jury *jury, const Opinion *opinions, size_t variant_count);

// `weights` come in as priors, and leave as near to the best as the trials can justify.
void jury_choose_weights(const Jury *jury, const Opinion *opinions, float *weights, size_t count);
void jury_blend(const Jury *jury, const Opinion *opinions, const Weights *weights, size_t count,
                Opinion *blended);

// `judged` are the opinions whose novelty counts, or NULL.
Calibration jury_calibrate(const Jury *jury, const Opinion *blended, const Opinion *judged);

// How near a scan must be to a row to come from that row's own point: nearer than almost any
// held-out scan came to the rows of the other points. The opinions are k-NN's.
double jury_match_limit(const Jury *jury, const Opinion *opinions);

// One allocation, with room for the areas; release it with free().
Opinion *opinions_new(size_t count, const Site *site);
