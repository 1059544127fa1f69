#include "steps/norm.h"

#include "base/anchor.h"
#include "math/statistics.h"
#include "stream/pack.h"

#include <math.h>

enum { POWER_LIMIT = 16 };

bool norm_observe(void *fitter, const Record *scan) {
    NormFitter *fit = fitter;
    const double power =
        has_label(&scan->labels, FIELD_POWER) ? scan->labels.power + 0.0 : -INFINITY;
    if (names_add(&fit->powers, (Text){(const char *)&power, sizeof power}) == POWER_LIMIT) {
        return fail("more than %d power levels; power is the anchors' setting, not a reading",
                    POWER_LIMIT);
    }
    for (size_t i = 0; i < scan->reading_count; i++) {
        const Reading *reading = &scan->readings[i];
        size_t index = NOT_FOUND;
        if (isnan(reading->dbm)) {
            continue;
        }
        if (fit->anchors_given) {
            index = anchor_find(&fit->anchors, reading->anchor);
        } else if (!anchor_add(&fit->anchors, reading->anchor, &index)) {
            return false;
        }
        fit->heard_count += index != NOT_FOUND;
    }
    return true;
}

static int compare_names(const void *a, const void *b) {
    return text_compare(*(const Text *)a, *(const Text *)b);
}

bool norm_pack(void *fitter, Buffer *fitted) {
    const NormFitter *fit = fitter;
    if (fit->heard_count == 0) {
        return fail("no scan heard any %sanchor; check the input with rssi-info",
                    fit->anchors_given ? "listed " : "");
    }
    Names ordered = {.items = duplicate(fit->anchors.items, fit->anchors.count, sizeof(Text)),
                     .count = fit->anchors.count};
    if (!fit->anchors_given) {
        qsort(ordered.items, ordered.count, sizeof(Text), compare_names);
    }
    Map map = map_begin(fitted);
    pack_names(map_key(&map, "anchors"), &ordered);
    free(ordered.items);

    double powers[POWER_LIMIT];
    for (size_t i = 0; i < fit->powers.count; i++) {
        memcpy(&powers[i], fit->powers.items[i].data, sizeof *powers);
    }
    sort_doubles(powers, fit->powers.count);
    pack_array(map_key(&map, "powers"), fit->powers.count);
    for (size_t i = 0; i < fit->powers.count; i++) {
        if (isinf(powers[i])) {
            pack_nil(fitted);
        } else {
            pack_number(fitted, powers[i]);
        }
    }
    return true;
}

void norm_fitter_free(NormFitter *fitter) {
    names_free(&fitter->anchors);
    names_free(&fitter->powers);
}

static size_t level_of(const Norm *norm, const Labels *labels) {
    const bool stated = has_label(labels, FIELD_POWER);
    if (norm->level_count == 1 && (!stated || isnan(norm->powers[0]))) {
        return 0;
    }
    for (size_t level = 0; level < norm->level_count; level++) {
        if (stated ? norm->powers[level] == labels->power : isnan(norm->powers[level])) {
            return level;
        }
    }
    return NOT_FOUND;
}

Fingerprint norm_read(Norm *norm, const Record *scan) {
    Heard *heard = norm->heard;
    Fingerprint print = {.heard = heard, .level = level_of(norm, &scan->labels)};
    if (print.level == NOT_FOUND) {
        norm->foreign_powers++;
        return (Fingerprint){.heard = heard};
    }
    for (size_t i = 0; i < scan->reading_count; i++) {
        const Reading *reading = &scan->readings[i];
        if (isnan(reading->dbm)) {
            continue;
        }
        const size_t anchor = anchor_find(&norm->anchors, reading->anchor);
        const float strength = strength_of(reading->dbm);
        if (anchor == NOT_FOUND) {
            print.foreign_count++;
            continue;
        }
        const size_t slot = norm->slots[anchor];
        if (slot < print.count && heard[slot].anchor == anchor) { // listed twice: take the mean
            heard[slot].strength +=
                (strength - heard[slot].strength) / (float)++norm->repeats[slot];
        } else if (!norm->ignored[anchor]) {
            norm->slots[anchor] = (uint32_t)print.count;
            norm->repeats[print.count] = 1;
            heard[print.count++] = (Heard){(uint32_t)anchor, strength};
        }
    }
    return print;
}

void norm_spread(const Norm *norm, const Fingerprint *fingerprint, float *features) {
    memset(features, 0, norm_width(norm) * sizeof *features);
    float *block = features + fingerprint->level * norm->anchors.count;
    for (size_t i = 0; i < fingerprint->count; i++) {
        block[fingerprint->heard[i].anchor] = fingerprint->heard[i].strength;
    }
}

static bool load(const Value *fitted, void **state, size_t *in_width, size_t *out_width) {
    Norm *norm = *state = NEW(Norm, 1);
    const Value *powers = value_find(fitted, "powers");
    norm->level_count = value_count(powers);
    if (!get_names(fitted, "anchors", &norm->anchors)) {
        return false;
    }
    const size_t count = norm->anchors.count;
    if (count == 0 || count > ANCHOR_LIMIT || norm->level_count == 0 ||
        norm->level_count > POWER_LIMIT) {
        return fail("its anchors or powers are damaged");
    }
    norm->powers = NEW(double, norm->level_count);
    for (size_t level = 0; level < norm->level_count; level++) {
        norm->powers[level] = value_number(value_at(powers, level));
    }
    norm->ignored = NEW(bool, count);
    norm->heard = NEW(Heard, count);
    norm->slots = NEW(uint32_t, count);
    norm->repeats = NEW(uint32_t, count);
    *in_width = 0;
    *out_width = norm_width(norm);
    return true;
}

static bool from_record(void *state, const Record *record, float *out) {
    const Fingerprint fingerprint = norm_read(state, record);
    norm_spread(state, &fingerprint, out);
    return true;
}

static void release(void *state) {
    Norm *norm = state;
    names_free(&norm->anchors);
    free(norm->powers);
    free(norm->ignored);
    free(norm->heard);
    free(norm->slots);
    free(norm->repeats);
    free(norm);
}

const TransformKind norm_transform = {"rssi-norm", FIELD_RSSI, load, from_record, NULL, release};
