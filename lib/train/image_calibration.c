#include "train/image_calibration.h"

#include "math/statistics.h"
#include "model/image_input.h"
#include "steps/survey_point.h"

enum { SHARPNESS_STEPS = 28, FADING_STEPS = 5 };
#define LOWEST_SHARPNESS 0.03
#define SHARPNESS_RATIO 1.19
#define FADING_STEP 0.5
#define LEAST_NOVELTY 1.0 // one grey level
#define ORDINARY_SHARE 0.95
#define PLACE_MARGIN 1.05  // above the novelty of ordinary images at unsurveyed places
#define SERIES_MARGIN 1.75 // above that at surveyed ones, which is less

typedef struct {
    const Example *example;
    const Spots *spots;  // of its fold
    const float *logits; // or NULL
    bool at_new_place, class_is_known;
    double novelty;
} Trial;

typedef struct {
    const ImageSet *set;
    Spots spots[2 * IMAGE_FOLDS];
    Trial *trials;
    size_t count;
    float *outputs, *probabilities;
    double *samples; // room for a number from each trial
} Bench;

static void add_trials(Bench *bench, const ImageFold *fold, const Spots *spots) {
    const ImageSet *set = bench->set;
    bool *is_known = NEW(bool, set->classes.count);
    for (size_t i = 0; i < set->count; i++) {
        is_known[set->examples[i].class] |= !fold->held[i];
    }
    for (size_t i = 0; i < fold->trial_count; i++) {
        const Example *example = &set->examples[fold->trials[i]];
        bench->trials[bench->count++] = (Trial){
            example,
            spots,
            fold->logits != NULL ? fold->logits + i * set->classes.output_count : NULL,
            fold->holds_places,
            is_known[example->class],
            spots_novelty(spots, set->signatures + fold->trials[i] * spots->width),
        };
    }
    free(is_known);
}

static double novelty_quantile(Bench *bench, bool at_new_place, double share) {
    size_t count = 0;
    for (const Trial *trial = bench->trials; trial != bench->trials + bench->count; trial++) {
        if (trial->at_new_place == at_new_place) {
            bench->samples[count++] = trial->novelty;
        }
    }
    return quantile(bench->samples, count, share);
}

static double row_noise(const ImageSet *set) {
    const size_t width = shape_row_size(set->shape), rows = set->shape.rows;
    const uint8_t *pixel = image_set_pixels(set, 0);
    double squares = 0;
    for (size_t row = 0; row < set->count * rows; row++) {
        const float *signature = set->signatures + row / rows * width;
        for (size_t at = 0; at < width; at++, pixel++) {
            squares += ((double)*pixel - signature[at]) * ((double)*pixel - signature[at]);
        }
    }
    return squares / (double)(set->count * larger(rows - 1, 1) * width);
}

static void fit_novelty(Bench *bench, ImageDoubt *doubt) {
    const double familiar =
        fmin(novelty_quantile(bench, false, 0.5), novelty_quantile(bench, true, 0.5));
    const double at_places = PLACE_MARGIN * novelty_quantile(bench, true, ORDINARY_SHARE);
    const double at_series = novelty_quantile(bench, false, ORDINARY_SHARE);
    doubt->familiar = fmax(familiar, LEAST_NOVELTY);
    doubt->strange = isnan(at_places) ? SERIES_MARGIN * at_series : fmax(at_places, at_series);
    doubt->strange = isnan(doubt->strange) ? UINT8_MAX : fmax(doubt->strange, LEAST_NOVELTY);
    doubt->row_noise = row_noise(bench->set);
}

static size_t answer(Bench *bench, const Trial *trial, const ImageDoubt *doubt) {
    return classes_weigh(&bench->set->classes, trial->logits,
                         doubt_sharpness(doubt, trial->novelty), bench->outputs,
                         bench->probabilities);
}

// Each trial counts as slightly wrong (Platt's rule), or a faultless set would call for certainty.
static double confidence_loss(Bench *bench, const ImageDoubt *doubt, size_t count) {
    const double wrong = 1 / ((double)count + 2);
    double loss = 0;
    for (const Trial *trial = bench->trials; trial != bench->trials + bench->count; trial++) {
        if (trial->logits != NULL && trial->class_is_known) {
            answer(bench, trial, doubt);
            const double right = bench->probabilities[trial->example->class];
            loss -= (1 - wrong) * log(fmax(right, 1e-7)) + wrong * log(fmax(1 - right, 1e-7));
        }
    }
    return loss;
}

static void fit_sharpness(Bench *bench, ImageDoubt *doubt) {
    size_t count = 0;
    bool has_new_places = false;
    for (const Trial *trial = bench->trials; trial != bench->trials + bench->count; trial++) {
        count += trial->logits != NULL && trial->class_is_known;
        has_new_places |= trial->logits != NULL && trial->class_is_known && trial->at_new_place;
    }
    doubt->sharpness = doubt->fading = 1;
    ImageDoubt tried = *doubt;
    double least = INFINITY;
    // Trials that are all familiar say little of how fast trust should fade.
    for (int fading = 0; count > 0 && fading < (has_new_places ? FADING_STEPS : 1); fading++) {
        tried.fading = has_new_places ? FADING_STEP * fading : 1;
        for (int step = 0; step < SHARPNESS_STEPS; step++) {
            tried.sharpness = LOWEST_SHARPNESS * pow(SHARPNESS_RATIO, step);
            const double loss = confidence_loss(bench, &tried, count);
            if (loss < least) {
                least = loss;
                *doubt = tried;
            }
        }
    }
}

// The slack at which this trial's radius would just reach the truth. Where no network was tried,
// the spot with the nearest position stands in for its answer.
static double needed_slack(Bench *bench, const Trial *trial, const ImageDoubt *doubt) {
    const Labels *truth = &trial->example->labels;
    double error = INFINITY, radius = 0;
    if (trial->logits != NULL) {
        const Labels *centre = &bench->set->classes.places[answer(bench, trial, doubt)];
        radius = spots_radius(trial->spots, &bench->set->classes, bench->outputs, centre);
        error = point_distance(centre, truth);
    }
    for (size_t i = 0; trial->logits == NULL && i < trial->spots->count; i++) {
        const Labels *place = &trial->spots->places[i];
        if (has_position(place) && place->floor == truth->floor) {
            error = fmin(error, point_distance(place, truth));
        }
    }
    return isnan(radius) ? NAN
                         : sqrt(fmax(error * error - radius * radius, 0)) /
                               fmax(trial->novelty, LEAST_NOVELTY);
}

static double fit_slack(Bench *bench, const ImageDoubt *doubt, bool at_new_place) {
    size_t count = 0;
    for (const Trial *trial = bench->trials; trial != bench->trials + bench->count; trial++) {
        if (trial->at_new_place == at_new_place && has_position(&trial->example->labels)) {
            bench->samples[count] = needed_slack(bench, trial, doubt);
            count += isfinite(bench->samples[count]) ? 1 : 0;
        }
    }
    return count > 0 ? quantile(bench->samples, count, RADIUS_SHARE) : 0;
}

static HeldOutScore score(Bench *bench, const ImageDoubt *doubt, bool at_new_place) {
    size_t images = 0;
    double hits = 0, known = 0, error = 0, placed = 0;
    for (const Trial *trial = bench->trials; trial != bench->trials + bench->count; trial++) {
        if (trial->logits == NULL || trial->at_new_place != at_new_place) {
            continue;
        }
        const size_t class = answer(bench, trial, doubt);
        const Labels *centre = &bench->set->classes.places[class];
        images++;
        known += trial->class_is_known;
        hits += trial->class_is_known && class == trial->example->class;
        if (has_position(centre) && has_position(&trial->example->labels)) {
            error += point_distance(centre, &trial->example->labels);
            placed++;
        }
    }
    return (HeldOutScore){images, known > 0 ? hits / known : NAN,
                          placed > 0 ? error / placed : NAN};
}

ImageCalibration image_calibrate(const ImageSet *set, const ImageFolds *folds) {
    Bench bench = {set, .trials = NEW(Trial, folds->count * TRIAL_LIMIT),
                   .outputs = NEW(float, set->classes.output_count),
                   .probabilities = NEW(float, set->classes.count),
                   .samples = NEW(double, folds->count *TRIAL_LIMIT)};
    for (size_t i = 0; i < folds->count; i++) {
        bench.spots[i] = image_set_spots(set, folds->items[i].held);
        add_trials(&bench, &folds->items[i], &bench.spots[i]);
    }
    ImageDoubt doubt = {0};
    fit_novelty(&bench, &doubt);
    fit_sharpness(&bench, &doubt);
    doubt.slack = fmax(fit_slack(&bench, &doubt, true), fit_slack(&bench, &doubt, false));
    const ImageCalibration calibration = {doubt, score(&bench, &doubt, false),
                                          score(&bench, &doubt, true)};
    for (size_t i = 0; i < folds->count; i++) {
        spots_free(&bench.spots[i]);
    }
    free(bench.trials);
    free(bench.outputs);
    free(bench.probabilities);
    free(bench.samples);
    return calibration;
}

static void pack_score(Map *part, const char *key, HeldOutScore held) {
    if (held.images == 0) {
        return;
    }
    Map map = map_begin(map_key(part, key));
    pack_size(map_key(&map, "images"), held.images);
    if (!isnan(held.accuracy)) {
        pack_double(map_key(&map, "accuracy"), held.accuracy);
    }
    if (!isnan(held.error)) {
        pack_double(map_key(&map, "error"), held.error);
    }
}

void image_calibration_pack(Buffer *model, const ImageCalibration *calibration) {
    Map map = map_begin_record(model, "calibration");
    doubt_pack(&map, &calibration->doubt);
    pack_score(&map, "held_out_series", calibration->series);
    pack_score(&map, "held_out_places", calibration->places);
}
