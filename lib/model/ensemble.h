// A model of mlp-train or knn-train, ready to answer.
#pragma once

#include "model/blend.h"
#include "model/ground.h"
#include "model/radio_map.h"
#include "steps/chain.h"
#include "stream/fix.h"
#include "stream/model_file.h"

typedef struct {
    Chain chain;
    bool custom;         // a stage of the user's own made the features, so they cannot be replayed
    bool always_changed; // that stage changed every scan that heard anything
    Site site;
    Frame frame;
    Member members[MEMBER_LIMIT];
    Weights weights;
    size_t member_count;
    size_t judge;      // the member whose novelty counts, or NOT_FOUND
    size_t recogniser; // likewise, whose recognition counts
    RadioMap *map;     // one of the members, if there is a Norm
    float map_share;
    Ground ground; // laid by ensemble_prepare_belief()
    Calibration calibration;
} Ensemble;

// The file must outlive the ensemble, which must not move.
bool ensemble_load(Ensemble *ensemble, const ModelFile *file);
bool ensemble_ignore(Ensemble *ensemble, Text anchor);
void ensemble_prepare_belief(Ensemble *ensemble); // before any answer that is to have one

// Sets all of each fix but its truth. Safe from several threads at once.
void ensemble_answer(const Ensemble *ensemble, const Queries *queries, bool with_belief,
                     Fix *fixes);
void ensemble_free(Ensemble *ensemble);

// A member's novelty, raised if nearly all of the scan's anchors are foreign to the survey. A few
// are normal, since new ones appear over the months.
float scan_novelty(const Fingerprint *print, float novelty);
