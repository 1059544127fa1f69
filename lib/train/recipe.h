// Validates a set of learners, blends them, trains them on the whole survey, and writes the model.
#pragma once

#include "model/blend.h"
#include "train/lesson.h"

typedef struct {
    Learner learners[MEMBER_LIMIT]; // slowest first, since they start in this order
    size_t count;
    double validation_share;
    uint64_t seed;
    bool keeps_priors;
    double metres_per_unit;
} Recipe;

Learner *recipe_add(Recipe *recipe, Learner learner, float prior);

// Adds a radio map that only serves --ignore, `unknown` and rssi-info --against, if there can be
// one.
void recipe_add_silent_map(Recipe *recipe, const Survey *survey);

// `model` holds the head. Tells the user the error to expect.
bool recipe_train(const Recipe *recipe, const Survey *survey, Buffer *model);
