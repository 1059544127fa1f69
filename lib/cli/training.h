// The frame of mlp-train and knn-train.
#pragma once

#include "cli/stage.h"
#include "train/recipe.h"

#define USUAL_VALIDATION_SHARE 0.125

typedef struct {
    int target;
    double validation_share; // NaN unless given
    double metres_per_unit;  // likewise
    int64_t seed;
} TrainingOptions;

#define TRAINING_DEFAULTS                                                                          \
    { TARGET_ALL, NAN, NAN, 1 }

#define TRAINING_OPTIONS(options, validation_help)                                                 \
    {"label", NULL, "learn only this label, and answer with its centre",                           \
     .choice = &(options)->target, .choices = target_names},                                       \
        {"validate", "SHARE", validation_help, .number = &(options)->validation_share,             \
         .highest = 0.5},                                                                          \
        METRES_PER_UNIT_OPTION(&(options)->metres_per_unit), SEED_OPTION(&(options)->seed)

// Adds the learners for a survey, and may lower the recipe's share if the user gave none.
typedef bool (*Composer)(Recipe *recipe, const Survey *survey, const void *context);

// Runs the whole stage after stage_start().
bool stage_train(Stage *stage, const TrainingOptions *options, Composer compose,
                 const void *context);
