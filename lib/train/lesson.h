// A learner turns some rows of a survey into one member of a model.
#pragma once

#include "math/random.h"
#include "train/survey.h"

typedef struct {
    const Survey *survey;
    const Row *const *rows;
    size_t count;
    size_t variant;
    double match_limit; // for a learner that recognises; 0 until validation has found it
    Random random;
    bool is_rehearsal;   // for validation only, so it may be shorter
    bool shows_progress; // one lesson at a time does
} Lesson;

typedef struct Learner Learner;

struct Learner {
    const char *name; // as the user is told it
    const MemberKind *kind;

    // Adds the member's own keys. Runs on any thread.
    bool (*fit)(const Learner *learner, Lesson *lesson, Map *member);
    const void *settings;

    // Validation chooses among so many variants, favouring the first. `vary` turns a loaded member
    // into another variant.
    size_t variant_count;
    void (*vary)(void *state, size_t variant);

    size_t copies; // in the model, each from another seed; 0 for a baseline that is only compared
    float prior;   // its share of the blend before validation has spoken; 0 keeps it out
    float area_prior;
    bool judges;     // decides whether a scan is unknown
    bool recognises; // has the last word on a scan that repeats one of the survey
};
