// A labelled survey in memory, as mlp-train and knn-train learn from it.
#pragma once

#include "model/member.h"
#include "model/zone_map.h"
#include "steps/chain.h"

typedef enum { TARGET_ALL, TARGET_ZONE, TARGET_POINT, TARGET_FLOOR } Target;
extern const char *const target_names[];

typedef struct {
    Labels labels;
    Fingerprint print;
    size_t first_heard;
    size_t index; // of its features
    bool silent;
    Spot spot;
    uint32_t area;
} Row;

// A zeroed Survey is ready for survey_start(), after which it must not move.
typedef struct {
    Chain chain;
    Site site;
    Frame frame;
    bool spatial; // rows are compared and held out by position, not by stretch of the recording
    Row *rows;
    size_t count, capacity;
    float *features;
    size_t feature_capacity;
    size_t changed_count; // rows whose features are not what the steps give
    size_t unchanged_count;

    Heard *heard;
    size_t heard_count, heard_capacity;
    float *replayed, *spare;
    Names texts;
    ZoneTally zones;
    bool zones_are_clusters;
} Survey;

bool survey_start(Survey *survey, const Head *head);
bool survey_add(Survey *survey, const Record *record);

// Settles what can be learned, drops and counts the rows that cannot teach it, and makes the site.
bool survey_finish(Survey *survey, Target target);

// Appends the model's parts that say what goes in and what may come out.
void survey_pack(Buffer *model, const Survey *survey);
void survey_free(Survey *survey);

static inline bool survey_is_custom(const Survey *survey) {
    return survey->changed_count > 0;
}

static inline const float *survey_features(const Survey *survey, const Row *row) {
    return survey->features + row->index * survey->frame.width;
}

// The features of made-up readings, in `values` or `spare`; each has room for chain.widest.
static inline const float *survey_replay(const Survey *survey, const Fingerprint *print,
                                         float *values, float *spare) {
    norm_spread(survey->frame.norm, print, values);
    return chain_continue(&survey->chain, 1, values, spare);
}
