#include "base/anchor.h"
#include "cli/training.h"
#include "model/neighbours.h"
#include "train/learners.h"

enum { METHOD_KNN, METHOD_NEAREST };

static bool compose_knn(Recipe *recipe, const Survey *survey, const void *k) {
    Learner *learner = recipe_add(recipe, plain_neighbours_learner(k), 1);
    learner->copies = 1;
    learner->judges = survey->frame.norm == NULL;
    recipe->keeps_priors = true;
    recipe_add_silent_map(recipe, survey);
    return true;
}

static bool compose_nearest(Recipe *recipe, const Survey *survey, const void *context) {
    const AnchorFile *file = context;
    if (survey->frame.norm == NULL) {
        return fail(
            "the nearest anchor is found from readings; put only rssi-norm before this stage");
    }
    const Names *anchors = &survey->frame.norm->anchors;
    size_t estimated = 0;
    for (size_t i = 0; i < anchors->count; i++) {
        estimated += anchor_find(&file->names, anchors->items[i]) == NOT_FOUND;
    }
    if (file->names.count > 0 && estimated == anchors->count) {
        return fail("--anchors lists none of the survey's anchors; rssi-info shows their names");
    }
    if (estimated > 0) {
        note("the places of %zu of %zu anchors are estimated from where they were loudest",
             estimated, anchors->count);
    }
    recipe_add(recipe, nearest_anchor_learner(file), 1)->copies = 1;
    recipe->keeps_priors = true;
    recipe_add_silent_map(recipe, survey);
    return true;
}

int main(int argc, char **argv) {
    static const char *const methods[] = {"knn", "nearest", NULL};
    TrainingOptions training = TRAINING_DEFAULTS;
    int method = -1;
    int64_t neighbours = 5;
    const char *path = NULL;
    const Option options[] = {
        {"method", NULL, "weighted neighbours (the default), or the loudest anchor's place",
         .choice = &method, .choices = methods},
        {"neighbours", "K", "how many neighbours vote", 'k', .integer = &neighbours, .lowest = 1,
         .highest = VOTE_LIMIT},
        {"anchors", "FILE", "table of anchor, x and y; implies --method nearest", .text = &path,
         .unrecorded = true},
        TRAINING_OPTIONS(&training, "share held out at a time; 0 for none (default 0.125)"),
        {0},
    };
    const Command command = {"knn-train", "[FILE]...",
                             "Make a baseline model: weighted k-NN or nearest anchor.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (path != NULL && method == METHOD_KNN) {
        usage_error("--anchors is for --method nearest");
    }
    method = path != NULL || method == METHOD_NEAREST ? METHOD_NEAREST : METHOD_KNN;
    const size_t k = (size_t)neighbours;
    AnchorFile anchors = {0};
    const bool ok =
        (path == NULL || anchor_file_read(&anchors, path)) &&
        (method == METHOD_KNN ? stage_train(&stage, &training, compose_knn, &k)
                              : stage_train(&stage, &training, compose_nearest, &anchors));
    anchor_file_free(&anchors);
    return stage_finish(&stage, ok);
}
