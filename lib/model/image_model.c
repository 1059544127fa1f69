#include "model/image_model.h"

#include "base/anchor.h"
#include "model/image_classes.h"
#include "model/image_doubt.h"
#include "model/image_input.h"
#include "model/zone_map.h"
#include "nn/predictor.h"
#include "nn/saved.h"

#include <math.h>

struct ImageModel {
    ImageInput input;
    Predictor *predictor;
    Classes classes;
    Spots spots;
    ImageDoubt doubt;
    ZoneMap zones;
    Labels centroid;
    Names anchors; // the columns, unless a custom stage drew them
    bool is_custom;
    bool has_readings; // the survey's images had them, as a custom stage's might not
    float *values, *logits, *outputs, *probabilities, *signature;
};

static bool load_member(ImageModel *model, const Value *member) {
    Network network = {0};
    const bool ok = image_input_load(&model->input, value_find(member, "input")) &&
                    network_load(&network, value_find(member, "network")) &&
                    ((shape_size(network.input) == shape_size(model->input.tensor) &&
                      shape_size(network_output(&network)) == model->classes.output_count) ||
                     fail("the network does not fit its images and classes"));
    if (ok) {
        model->predictor = predictor_new(&network);
    }
    network_free(&network);
    return ok;
}

static bool load_anchors(ImageModel *model, const Head *head) {
    return model->is_custom ||
           (get_names(head_fitted(head, "rssi2img"), "anchors", &model->anchors) &&
            (model->anchors.count == model->input.image.columns ||
             fail("the anchors do not fit the images")));
}

bool image_model_load(ImageModel **loaded, const ModelFile *file) {
    ImageModel *model = *loaded = NEW(ImageModel, 1);
    const Value *part = model_file_part(file, "classes", 0);
    model->is_custom = value_is_true(value_find(part, "custom"));
    model->has_readings = value_is_true(value_find(part, "has_readings"));
    if (!classes_load(&model->classes, part) ||
        !load_member(model, model_file_part(file, "member", 0)) ||
        !spots_load(&model->spots, part, &model->classes, shape_row_size(model->input.image)) ||
        !value_labels(value_find(part, "centroid"), &model->centroid) ||
        !doubt_load(&model->doubt, model_file_part(file, "calibration", 0)) ||
        !load_anchors(model, &file->head) || !zone_map_load(&model->zones, file)) {
        return fail_at("damaged image model");
    }
    model->values = NEW(float, shape_size(model->input.tensor));
    model->logits = NEW(float, model->classes.output_count);
    model->outputs = NEW(float, model->classes.output_count);
    model->probabilities = NEW(float, model->classes.count);
    model->signature = NEW(float, model->spots.width);
    return true;
}

bool image_model_is_custom(const ImageModel *model) {
    return model->is_custom;
}

const Labels *image_model_centroid(const ImageModel *model) {
    return &model->centroid;
}

// A scan that has been through kmeans has its cluster already.
static void fill_true_zone(const ImageModel *model, const Record *scan, Labels *truth) {
    for (size_t i = 0; record_has(scan, FIELD_FEATURES) && i < model->zones.count; i++) {
        if (text_equals(model->zones.points[i].zone, truth->zone)) {
            return;
        }
    }
    zone_map_fill(&model->zones, truth);
}

static bool has_signal(const ImageModel *model, const Record *scan) {
    for (size_t i = 0; i < scan->reading_count; i++) {
        const Reading *reading = &scan->readings[i];
        if (is_heard(reading->dbm) &&
            (model->is_custom || anchor_find(&model->anchors, reading->anchor) != NOT_FOUND)) {
            return true;
        }
    }
    return !model->has_readings;
}

// A column that is drawn though its anchor was not heard is one that the user has ignored.
static double measure_novelty(ImageModel *model, const Record *scan) {
    const size_t channels = scan->image.channels;
    bool *heard = NEW(bool, model->anchors.count);
    image_signature(scan->image.pixels, model->input.image, model->signature);
    for (size_t i = 0; i < scan->reading_count; i++) {
        const size_t anchor = anchor_find(&model->anchors, scan->readings[i].anchor);
        if (anchor != NOT_FOUND) {
            heard[anchor] = true;
        }
    }
    for (size_t at = 0; at < model->anchors.count * channels; at++) {
        if (!heard[at / channels] && model->signature[at] > 0) {
            model->signature[at] = NAN;
        }
    }
    free(heard);
    return spots_novelty(&model->spots, model->signature);
}

static void list_candidates(const ImageModel *model, Fix *fix) {
    for (size_t i = 0; i < model->classes.count; i++) {
        const Candidate candidate = {&model->classes.places[i], model->probabilities[i]};
        size_t at = fix->candidate_count;
        fix->candidate_count += fix->candidate_count < BELIEF_LIMIT;
        for (; at > 0 && fix->candidates[at - 1].probability < candidate.probability; at--) {
            if (at < BELIEF_LIMIT) {
                fix->candidates[at] = fix->candidates[at - 1];
            }
        }
        if (at < BELIEF_LIMIT) {
            fix->candidates[at] = candidate;
        }
    }
}

bool image_model_answer(ImageModel *model, const Record *scan_with_image, Fix *fix) {
    const Record *scan = scan_with_image;
    if (!check_image(scan, model->input.image)) {
        return false;
    }
    *fix = (Fix){STATUS_NO_SIGNAL, .radius = NAN, .confidence = NAN, .truth = fix->truth};
    fill_true_zone(model, scan, &fix->truth);
    if (!has_signal(model, scan)) {
        return true;
    }
    const double novelty = measure_novelty(model, scan);
    image_input_fill(&model->input, scan->image.pixels, model->values);
    predictor_run(model->predictor, model->values, 1, model->logits);
    const size_t best =
        classes_weigh(&model->classes, model->logits, doubt_sharpness(&model->doubt, novelty),
                      model->outputs, model->probabilities);
    if (!isfinite(model->probabilities[best])) {
        return fail("the network's answer overflowed; train the model again");
    }
    fix->status = doubt_is_strange(&model->doubt, novelty, scan->image.pixels, model->input.image)
                      ? STATUS_UNKNOWN
                      : STATUS_OK;
    fix->place = model->classes.places[best];
    fix->confidence = model->probabilities[best];
    fix->radius =
        doubt_radius(&model->doubt, novelty,
                     spots_radius(&model->spots, &model->classes, model->outputs, &fix->place));
    list_candidates(model, fix);
    return true;
}

void image_model_free(ImageModel *model) {
    if (model == NULL) {
        return;
    }
    predictor_free(model->predictor);
    classes_free(&model->classes);
    spots_free(&model->spots);
    zone_map_free(&model->zones);
    names_free(&model->anchors);
    free(model->values);
    free(model->logits);
    free(model->outputs);
    free(model->probabilities);
    free(model->signature);
    free(model);
}
