#include "eval/score.h"

#include "math/statistics.h"

#include <math.h>

const Field class_fields[CLASS_KINDS] = {FIELD_ZONE, FIELD_POINT, FIELD_FLOOR};

static void sample_add(Sample *sample, double value) {
    RESERVE(sample->values, sample->capacity, sample->count + 1);
    sample->values[sample->count++] = value;
}

Summary sample_summary(const Sample *sample) {
    double sum = 0;
    for (size_t i = 0; i < sample->count; i++) {
        sum += sample->values[i];
    }
    return (Summary){share_of(sum, sample->count),
                     sorted_quantile(sample->values, sample->count, 0.5),
                     sorted_quantile(sample->values, sample->count, 0.75),
                     sorted_quantile(sample->values, sample->count, 0.95),
                     sorted_quantile(sample->values, sample->count, 1)};
}

double distance_between(const Labels *a, const Labels *b) {
    const double rise = has_label(a, FIELD_Z) && has_label(b, FIELD_Z) ? a->z - b->z : 0;
    return hypot(hypot(a->x - b->x, a->y - b->y), rise);
}

void score_start(Score *score, Text name, const Head *head) {
    *score =
        (Score){.name = name, .simulated = is_simulated(head), .metres_per_unit = head_scale(head)};
    const Value *centroid = value_find(head_fitted(head, "locate"), "centroid");
    for (Field field = FIELD_X; field <= FIELD_Z; field++) {
        const double coordinate = value_number(value_at(centroid, field - FIELD_X));
        if (isfinite(coordinate)) {
            label_set_number(&score->centroid, field, coordinate);
        }
    }
}

static void add_error(Score *score, const Record *fix) {
    score->with_true_position++;
    const bool answered = has_position(&fix->labels);
    const Labels *answer = answered ? &fix->labels : &score->centroid;
    if (!has_position(answer)) {
        return;
    }
    const double distance = distance_between(answer, &fix->truth);
    sample_add(&score->all, distance * score->metres_per_unit);
    if (answered) {
        sample_add(&score->answered, distance * score->metres_per_unit);
    }
    if (answered && record_has(fix, FIELD_RADIUS)) {
        sample_add(&score->radii, fix->radius * score->metres_per_unit);
        score->covered += distance <= fix->radius;
    }
}

static void add_classes(Score *score, const Record *fix) {
    bool confidence_is_open = record_has(fix, FIELD_CONFIDENCE);
    for (size_t kind = 0; kind < CLASS_KINDS; kind++) {
        const Field field = class_fields[kind];
        const bool hit = confusion_add(&score->confusions[kind], field, &fix->truth, &fix->labels);
        if (confidence_is_open && has_label(&fix->labels, field) && has_label(&fix->truth, field)) {
            const double rank =
                fmin(fmax(fix->confidence * CONFIDENCE_BINS, 0), CONFIDENCE_BINS - 1);
            ConfidenceBin *bin = &score->bins[(size_t)rank];
            bin->count++;
            bin->hits += hit;
            bin->sum += fix->confidence;
        }
        confidence_is_open = confidence_is_open && !has_label(&fix->labels, field);
    }
}

bool score_add(Score *score, const Record *record) {
    if (record->type != RECORD_FIX) {
        return record_expect(record, RECORD_FIX);
    }
    score->by_status[record->status]++;
    if (record->status == STATUS_AWAY) {
        return true;
    }
    score->scans++;
    score->unanswered += (record->labels.has & PLACE_FIELDS) == 0;
    if (has_position(&record->truth)) {
        add_error(score, record);
    }
    add_classes(score, record);
    changes_add(&score->changes, record);
    return true;
}

bool score_finish(Score *score) {
    if (score->scans == 0) {
        return fail("no fixes to score; give it the output of locate");
    }
    size_t truths = score->with_true_position;
    for (size_t kind = 0; kind < CLASS_KINDS; kind++) {
        confusion_sort(&score->confusions[kind]);
        truths += score->confusions[kind].total;
    }
    if (truths == 0) {
        return fail(
            "no fix has a true place; locate scans that have x and y, zone, point or floor");
    }
    if (score->all.count < score->with_true_position) {
        score->all.count = 0;
    }
    sort_doubles(score->answered.values, score->answered.count);
    sort_doubles(score->all.values, score->all.count);
    sort_doubles(score->radii.values, score->radii.count);
    return true;
}

double score_coverage(const Score *score) {
    return share_of((double)score->covered, score->radii.count);
}

ConfidenceBin score_confidence(const Score *score) {
    ConfidenceBin total = {0};
    for (size_t i = 0; i < CONFIDENCE_BINS; i++) {
        total.count += score->bins[i].count;
        total.hits += score->bins[i].hits;
        total.sum += score->bins[i].sum;
    }
    return total;
}

double score_calibration_error(const Score *score) {
    double gaps = 0;
    for (size_t i = 0; i < CONFIDENCE_BINS; i++) {
        gaps += fabs(score->bins[i].sum - (double)score->bins[i].hits);
    }
    return share_of(gaps, score_confidence(score).count);
}

size_t score_main_class(const Score *score) {
    for (size_t kind = 0; kind < CLASS_KINDS; kind++) {
        if (score->confusions[kind].answered > 0) {
            return kind;
        }
    }
    return NOT_FOUND;
}

void score_free(Score *score) {
    free(score->answered.values);
    free(score->all.values);
    free(score->radii.values);
    for (size_t kind = 0; kind < CLASS_KINDS; kind++) {
        confusion_free(&score->confusions[kind]);
    }
    changes_free(&score->changes);
}
