#include "cli/training.h"
#include "train/learners.h"

enum { ARCH_ENSEMBLE, ARCH_CLASSIC };

static bool compose_ensemble(Recipe *recipe, const Survey *survey, const void *settings) {
    static const size_t usual_k = 5;
    const bool has_readings = survey->frame.norm != NULL;
    const Learner nets = augmented_net_learner(settings, &survey->frame);
    if (has_readings) {
        recipe_add(recipe, nets, 0.35F);
        Learner *map = recipe_add(recipe, radio_map_learner(), 0.5F);
        map->judges = true;
        Learner *neighbours = recipe_add(recipe, tuned_neighbours_learner(), 0.15F);
        neighbours->recognises = true;
        map->area_prior = neighbours->area_prior = 0.325F;
    } else {
        recipe_add(recipe, nets, 0.7F);
        recipe_add(recipe, tuned_neighbours_learner(), 0.3F)->judges = true;
    }
    recipe_add(recipe, plain_neighbours_learner(&usual_k), 0);
    if (has_readings) {
        recipe_add(recipe, nearest_anchor_learner(NULL), 0);
    }
    return true;
}

static bool compose_classic(Recipe *recipe, const Survey *survey, const void *settings) {
    recipe->validation_share = 0;
    recipe->keeps_priors = true;
    if (survey->site.regresses) {
        recipe_add(recipe, classic_position_learner(settings), 1);
    }
    if (survey->site.area_count > 1) {
        recipe_add(recipe, classic_area_learner(settings), 1);
    }
    recipe_add_silent_map(recipe, survey);
    return true;
}

int main(int argc, char **argv) {
    static const char *const architectures[] = {"ensemble", "classic", NULL};
    TrainingOptions training = TRAINING_DEFAULTS;
    int arch = ARCH_ENSEMBLE;
    int64_t epochs = 0;
    double rate = 0;
    const Option options[] = {
        {"arch", NULL, "what to train", .choice = &arch, .choices = architectures},
        {"epochs", "N", "passes over the survey (classic 150; the ensemble sets its own)",
         .integer = &epochs, .lowest = 1, .highest = 1e6},
        {"rate", "RATE", "learning rate (classic 0.001; the ensemble peaks at 0.006)",
         .number = &rate, .lowest = 1e-9, .highest = 10},
        TRAINING_OPTIONS(&training, "share held out at a time; 0 for none (0.125; classic 0)"),
        {0},
    };
    const Command command = {"mlp-train", "[FILE]...",
                             "Learn positions, floors and rooms from a survey's features.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    const NetSettings settings = {(size_t)epochs, rate};
    const Composer compose = arch == ARCH_CLASSIC ? compose_classic : compose_ensemble;
    return stage_finish(&stage, stage_train(&stage, &training, compose, &settings));
}
