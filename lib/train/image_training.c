#include "train/image_training.h"

#include "math/threads.h"
#include "nn/saved.h"
#include "train/image_calibration.h"

#include <math.h>

typedef struct {
    CnnFit fits[2 * IMAGE_FOLDS + 1]; // the first is the one that the model keeps
    bool converged[2 * IMAGE_FOLDS + 1];
    size_t count;
} Runs;

// The classic network is too slow to train more than once, so it goes without its held-out series.
// The compact one is tried on every fold and then learns from everything.
static Runs plan_runs(CnnFit fit, ImageFolds *folds) {
    Runs runs = {{fit}, .count = 1};
    if (fit.plan->validate > 0 && fit.plan->arch == CNN_CLASSIC && folds->series_count > 0) {
        runs.fits[0].fold = &folds->items[0];
    }
    for (size_t i = 0; fit.plan->validate > 0 && fit.plan->arch == CNN_COMPACT && i < folds->count;
         i++) {
        fit.fold = &folds->items[i];
        runs.fits[runs.count++] = fit;
    }
    return runs;
}

static void run_fit(void *context, size_t index) {
    Runs *runs = context;
    runs->converged[index] = cnn_fit(&runs->fits[index]);
}

static bool run_all(Runs *runs) {
    parallel_for(runs->count, run_fit, runs);
    progress_end();
    for (size_t i = 0; i < runs->count; i++) {
        if (!runs->converged[i]) {
            return fail("the training diverged; lower --rate");
        }
    }
    return true;
}

static void pack_validation_curve(Map *history, const char *key, const Runs *runs, CnnCurve curve) {
    const size_t epochs = runs->fits[0].plan->epochs;
    double *mean = NEW(double, epochs), images = 0;
    for (const CnnFit *fit = runs->fits; fit != runs->fits + runs->count; fit++) {
        if (fit->fold != NULL && !fit->fold->holds_places) {
            images += (double)fit->fold->trial_count;
            for (size_t i = 0; i < epochs; i++) {
                mean[i] +=
                    (fit->curves[curve][i] - mean[i]) * (double)fit->fold->trial_count / images;
            }
        }
    }
    if (images > 0) {
        pack_doubles(map_key(history, key), mean, epochs);
    }
    free(mean);
}

static void pack_member(Buffer *model, const Runs *runs, const RateTest *test) {
    const CnnFit *fit = &runs->fits[0];
    Map map = map_begin_record(model, "member");
    pack_string(map_key(&map, "kind"), "cnn");
    pack_string(map_key(&map, "arch"), cnn_arch_names[fit->plan->arch]);
    pack_double(map_key(&map, "weight"), 1);
    pack_size(map_key(&map, "parameters"), network_parameter_count(&fit->network));
    pack_double(map_key(&map, "rate"), fit->plan->rate);
    Map history = map_begin(map_key(&map, "history"));
    pack_doubles(map_key(&history, "loss"), fit->curves[CURVE_LOSS], fit->plan->epochs);
    pack_doubles(map_key(&history, "accuracy"), fit->curves[CURVE_ACCURACY], fit->plan->epochs);
    pack_validation_curve(&history, "validation_loss", runs, CURVE_VALIDATION_LOSS);
    pack_validation_curve(&history, "validation_accuracy", runs, CURVE_VALIDATION_ACCURACY);
    if (test->count > 0) {
        Map tested = map_begin(map_key(&map, "rate_test"));
        pack_doubles(map_key(&tested, "rates"), test->rates, test->count);
        pack_doubles(map_key(&tested, "losses"), test->losses, test->count);
        pack_double(map_key(&tested, "chosen"), test->chosen);
    }
    image_input_pack(map_key(&map, "input"), fit->input);
    network_pack(map_key(&map, "network"), &fit->network);
}

static void pack_survey(Buffer *model, const ImageSet *set) {
    Spots spots = image_set_spots(set, NULL);
    Map map = map_begin_record(model, "classes");
    pack_text(map_key(&map, "label"), field_names[set->label]);
    pack_size(map_key(&map, "images"), set->count);
    pack_bool(map_key(&map, "custom"), set->is_custom);
    pack_bool(map_key(&map, "has_readings"), set->has_readings);
    pack_labels(map_key(&map, "centroid"), &set->centroid);
    classes_pack(&map, &set->classes);
    spots_pack(&map, &spots);
    spots_free(&spots);
}

static void report_score(const char *what, HeldOutScore held, Field label, double scale) {
    if (held.images == 0) {
        return;
    }
    Buffer line = {0};
    buffer_printf(&line, "on %zu images of held-out %s", held.images, what);
    if (!isnan(held.accuracy)) {
        buffer_printf(&line, ", the %s is right for %.1f%%", field_names[label].data,
                      100 * held.accuracy);
    }
    if (!isnan(held.error)) {
        buffer_printf(&line, ", the mean error is %.2f m", held.error * scale);
    }
    note("%.*s", (int)line.size, line.data);
    buffer_free(&line);
}

static void report(const ImageSet *set, const CnnPlan *plan, const ImageCalibration *calibration,
                   double scale) {
    if (set->is_custom) {
        note("a custom stage made these images, so they are not augmented; locate needs that stage "
             "too: rssi2img --from MODEL | your-stage | locate MODEL");
    }
    if (plan->validate > 0 && calibration->series.images == 0) {
        note("no %s has a second series to hold out, so the confidence is not calibrated",
             field_names[set->label].data);
    }
    report_score("series", calibration->series, set->label, scale);
    report_score("places", calibration->places, set->label, scale);
}

bool train_image_model(ImageSet *set, CnnPlan plan, const Head *head, Buffer *model) {
    if (!image_set_close(set, plan.arch == CNN_COMPACT)) {
        return false;
    }
    Random random = random_seeded(plan.seed, 0);
    ImageFolds folds = image_folds(set, plan.validate > 0 ? plan.validate : 1.0 / IMAGE_FOLDS,
                                   head_scale(head), &random);
    const ImageInput input = cnn_input(set, plan.arch);
    Runs runs = plan_runs((CnnFit){.set = set, .plan = &plan, .input = &input}, &folds);
    plan.epochs = plan.epochs > 0 ? plan.epochs : cnn_usual_epochs(set, plan.arch);
    const RateTest test =
        plan.rate > 0 ? (RateTest){.chosen = plan.rate} : cnn_rate_test(runs.fits);
    plan.rate = test.chosen;
    const bool ok = run_all(&runs);
    if (ok) {
        const ImageCalibration calibration = image_calibrate(set, &folds);
        pack_member(model, &runs, &test);
        pack_survey(model, set);
        if (zones_are_clusters(head)) {
            zone_tally_pack(model, &set->zones);
        }
        image_calibration_pack(model, &calibration);
        report(set, &plan, &calibration, head_scale(head));
    }
    for (size_t i = 0; i < runs.count; i++) {
        cnn_fit_free(&runs.fits[i]);
    }
    image_folds_free(&folds);
    return ok;
}
