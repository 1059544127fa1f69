#include "eval/json.h"
#include "eval/scorecard.h"

static void put_errors(json_object *root, const char *key, const Sample *errors) {
    const Summary summary = sample_summary(errors);
    json_object *object = json_put_object(root, key);
    json_put_count(object, "count", errors->count);
    json_put_number(object, "mean", summary.mean);
    json_put_number(object, "median", summary.median);
    json_put_number(object, "p75", summary.p75);
    json_put_number(object, "p95", summary.p95);
    json_put_number(object, "max", summary.max);
}

static void put_bin(json_object *object, ConfidenceBin bin) {
    json_put_count(object, "count", bin.count);
    json_put_number(object, "mean", share_of(bin.sum, bin.count));
    json_put_number(object, "hit_rate", share_of((double)bin.hits, bin.count));
}

static void put_doubt(json_object *root, const Score *score) {
    json_object *radius = json_put_object(root, "radius");
    json_put_number(radius, "coverage", score_coverage(score));
    json_put_number(radius, "median", sample_summary(&score->radii).median);
    json_object *confidence = json_put_object(root, "confidence");
    put_bin(confidence, score_confidence(score));
    json_put_number(confidence, "calibration_error", score_calibration_error(score));
    json_object *bins = json_put_array(confidence, "bins");
    for (size_t i = 0; i < CONFIDENCE_BINS; i++) {
        put_bin(json_put_object(bins, NULL), score->bins[i]);
    }
}

static void put_changes(json_object *object, const ChangeCounts *counts) {
    json_put_number(object, "seconds", counts->seconds);
    json_put_count(object, "true_changes", counts->true_changes);
    json_put_count(object, "missed_changes", counts->true_changes - counts->followed);
    json_put_count(object, "false_changes", counts->false_changes);
    json_put_number(object, "delay", changes_mean_delay(counts));
}

static void put_walk(json_object *root, const Score *score) {
    const Changes *changes = &score->changes;
    if (changes->devices.count == 0 || score_main_class(score) != 0) {
        json_put(root, "walk", NULL);
        return;
    }
    const ChangeCounts total = changes_total(changes);
    json_object *walk = json_put_object(root, "walk");
    put_changes(walk, &total);
    json_object *devices = json_put_array(walk, "devices");
    for (size_t i = 0; i < changes->devices.count; i++) {
        json_object *device = json_put_object(devices, NULL);
        json_put_text(device, "device", changes->devices.items[i]);
        put_changes(device, &changes->by_device[i].counts);
    }
}

static void put_confusion(json_object *cells, const Confusion *confusion) {
    for (size_t i = 0; confusion->answered > 0 && i < confusion->pairs.count; i++) {
        const ConfusionCell *cell = &confusion->cells[i];
        json_object *object = json_put_object(cells, NULL);
        json_put_text(object, "truth", confusion->names.items[cell->truth]);
        if (cell->answer == NOT_FOUND) {
            json_put(object, "answer", NULL);
        } else {
            json_put_text(object, "answer", confusion->names.items[cell->answer]);
        }
        json_put_count(object, "count", cell->count);
    }
}

void scorecard_json(const Score *score, Buffer *out) {
    json_object *root = json_object_new_object();
    json_put_text(root, "name", score->name);
    json_put(root, "simulated", json_object_new_boolean(score->simulated));
    json_put_count(root, "scans", score->scans);
    json_put_count(root, "unanswered", score->unanswered);
    json_object *statuses = json_put_object(root, "status");
    for (Status status = 0; status < STATUS_COUNT; status++) {
        json_put_count(statuses, status_names[status], score->by_status[status]);
    }
    put_errors(root, "all", &score->all);
    put_errors(root, "answered", &score->answered);
    json_object *hits = json_put_object(root, "hits");
    put_doubt(root, score);
    put_walk(root, score);
    json_object *confusions = json_put_object(root, "confusion");
    for (size_t kind = 0; kind < CLASS_KINDS; kind++) {
        const char *label = field_names[class_fields[kind]].data;
        json_put_number(hits, label, confusion_hit_rate(&score->confusions[kind]));
        put_confusion(json_put_array(confusions, label), &score->confusions[kind]);
    }
    json_finish(root, out);
}
