#include "cli/training.h"

static bool add(Stage *stage, const Record *record, void *survey) {
    (void)stage;
    return survey_add(survey, record);
}

bool stage_train(Stage *stage, const TrainingOptions *options, Composer compose,
                 const void *context) {
    Survey survey = {0};
    Recipe recipe = {.validation_share = USUAL_VALIDATION_SHARE, .seed = (uint64_t)options->seed};
    bool ok = stage_open_output(stage, WRITES_BINARY) && stage_open_input(stage) &&
              stage_set_scale(stage, options->metres_per_unit) &&
              survey_start(&survey, &stage->reader.head) && stage_each(stage, add, &survey) &&
              survey_finish(&survey, (Target)options->target) && compose(&recipe, &survey, context);
    recipe.metres_per_unit = head_scale(&stage->reader.head);
    if (!isnan(options->validation_share)) {
        recipe.validation_share = options->validation_share;
    }
    ok = ok && stage_write_head(stage, NULL) && recipe_train(&recipe, &survey, stage->out);
    survey_free(&survey);
    return ok;
}
