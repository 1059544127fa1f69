#include "steps/averager.h"

#include "base/anchor.h"
#include "stream/cursor.h"
#include "stream/emit.h"

#include <math.h>

static bool same_label(const Labels *a, const Labels *b, Field field) {
    return has_label(b, field) &&
           (label_is_text(field) ? text_equals(label_text(a, field), label_text(b, field))
                                 : label_number(a, field) == label_number(b, field));
}

static Text next_pair(Cursor *cursor) {
    const uint8_t *start = cursor->at;
    cursor_skip(cursor, 0);
    cursor_skip(cursor, 0);
    return cursor_since(cursor, start);
}

static void keep_shared_pairs(Averager *averager, PlaceGroup *group, const Record *scan) {
    if (unknown_pair_count(scan) == 0) {
        group->unknown_pairs.size = group->unknown_count = 0;
        return;
    }
    Buffer *own = &averager->unknown_pairs;
    own->size = 0;
    pack_unknown_pairs(own, scan);
    Names offered = {0};
    for (Cursor cursor = cursor_over(buffer_text(own)); cursor.at < cursor.end;) {
        names_add(&offered, next_pair(&cursor));
    }
    Cursor cursor = cursor_over(buffer_text(&group->unknown_pairs));
    group->unknown_pairs.size = group->unknown_count = 0;
    while (cursor.at < cursor.end) {
        const Text pair = next_pair(&cursor);
        if (names_find(&offered, pair) != NOT_FOUND) {
            memmove(buffer_extend(&group->unknown_pairs, pair.size), pair.data, pair.size);
            group->unknown_count++;
        }
    }
    names_free(&offered);
}

static size_t group_for(Averager *averager, const Record *scan) {
    averager->key.size = 0;
    labels_pack(&averager->key, &scan->labels, PLACE_FIELDS | BIT(FIELD_POWER));
    const size_t known = averager->group_keys.count;
    const size_t index = names_add(&averager->group_keys, buffer_text(&averager->key));
    if (index == known) {
        RESERVE(averager->groups, averager->group_capacity, index + 1);
        PlaceGroup *group = &averager->groups[index];
        *group = (PlaceGroup){.labels = scan->labels, .unknown_count = unknown_pair_count(scan)};
        labels_keep(&group->labels, &averager->texts);
        pack_unknown_pairs(&group->unknown_pairs, scan);
    } else if (averager->groups[index].unknown_count > 0) {
        keep_shared_pairs(averager, &averager->groups[index], scan);
    }
    Labels *shared = &averager->groups[index].labels;
    for (FieldSet left = shared->has & ~PLACE_FIELDS; left != 0; left &= left - 1) {
        if (!same_label(shared, &scan->labels, first_field(left))) {
            labels_copy(shared, &(Labels){0}, BIT(first_field(left)));
        }
    }
    return index;
}

static bool add_reading(Averager *averager, size_t group, const Reading *reading) {
    size_t key[2] = {group, 0};
    if (!anchor_add(&averager->anchors, reading->anchor, &key[1])) {
        return false;
    }
    const size_t known = averager->sum_keys.count;
    const size_t index = names_add(&averager->sum_keys, (Text){(const char *)key, sizeof key});
    if (index == known) {
        RESERVE(averager->sums, averager->sum_capacity, index + 1);
        averager->sums[index] = (AnchorSum){.group = group, .anchor = key[1]};
    }
    averager->sums[index].sum += reading->dbm;
    averager->sums[index].count++;
    return true;
}

// Strengths that rssi-norm would not give are another stage's work, and must not be lost.
static bool check_strengths(Averager *averager, const Record *scan) {
    const size_t width = norm_width(averager->norm);
    RESERVE(averager->features, averager->feature_capacity, 2 * width);
    float *expected = averager->features + width;
    norm_transform.from_record(averager->norm, scan, expected);
    return take_features(scan, width, averager->features) &&
           (features_agree(averager->features, expected, width) ||
            fail("another stage changed the strengths of rssi-norm; put that stage after loc-avg"));
}

static bool add_features(Averager *averager, PlaceGroup *group, const Record *scan) {
    if (averager->norm != NULL) {
        return check_strengths(averager, scan);
    }
    if (group->scan_count == 0) {
        group->feature_count = scan->feature_count;
        group->feature_sums = NEW(double, group->feature_count);
    }
    RESERVE(averager->features, averager->feature_capacity, group->feature_count);
    if (group->feature_count > 0 && averager->strongest > 0) {
        return fail("--strongest cannot keep these features in step; put loc-avg after rssi-norm");
    }
    if (group->feature_count == 0 && scan->feature_count > 0) {
        return fail("only some scans of a point have features; prepare all scans alike");
    }
    if (group->feature_count > 0 &&
        !take_features(scan, group->feature_count, averager->features)) {
        return false;
    }
    for (size_t i = 0; i < group->feature_count; i++) {
        group->feature_sums[i] += averager->features[i];
    }
    return true;
}

bool averager_add(Averager *averager, const Record *scan) {
    if (!(scan->labels.has & PLACE_FIELDS)) {
        return fail("a scan has no x and y, point, zone or floor; label the survey");
    }
    const size_t index = group_for(averager, scan);
    if (!add_features(averager, &averager->groups[index], scan)) {
        return false;
    }
    averager->groups[index].scan_count++;
    for (size_t i = 0; i < scan->reading_count; i++) {
        if (!isnan(scan->readings[i].dbm) && !add_reading(averager, index, &scan->readings[i])) {
            return false;
        }
    }
    return true;
}

static double mean_of(const AnchorSum *sum) {
    return sum->sum / (double)sum->count;
}

static int by_group_then_strength(const void *left, const void *right) {
    const AnchorSum *a = left;
    const AnchorSum *b = right;
    if (a->group != b->group) {
        return a->group < b->group ? -1 : 1;
    }
    if (mean_of(a) != mean_of(b)) {
        return mean_of(a) > mean_of(b) ? -1 : 1;
    }
    return (a->anchor > b->anchor) - (a->anchor < b->anchor);
}

static void emit_group(Averager *averager, const PlaceGroup *group, const Record *mean,
                       Buffer *out) {
    const size_t width = averager->norm != NULL ? norm_width(averager->norm) : group->feature_count;
    if (averager->norm != NULL) {
        norm_transform.from_record(averager->norm, mean, averager->features);
    }
    for (size_t i = 0; i < group->feature_count; i++) {
        averager->features[i] = (float)(group->feature_sums[i] / (double)group->scan_count);
    }
    emit_scan(out, &group->labels, mean->readings, mean->reading_count,
              group->unknown_count + (width > 0));
    buffer_append_text(out, buffer_text(&group->unknown_pairs));
    if (width > 0) {
        pack_floats(pack_field(out, FIELD_FEATURES), averager->features, width);
    }
}

void averager_emit(Averager *averager, Buffer *out) {
    const size_t sum_count = averager->sum_keys.count;
    if (sum_count > 0) {
        qsort(averager->sums, sum_count, sizeof(AnchorSum), by_group_then_strength);
    }
    Record mean = {.readings = NEW(Reading, averager->anchors.count)};
    for (size_t index = 0, next = 0; index < averager->group_keys.count; index++) {
        mean.labels = averager->groups[index].labels;
        mean.reading_count = 0;
        for (; next < sum_count && averager->sums[next].group == index; next++) {
            const AnchorSum *sum = &averager->sums[next];
            if (averager->strongest == 0 || mean.reading_count < averager->strongest) {
                mean.readings[mean.reading_count++] =
                    (Reading){averager->anchors.items[sum->anchor], mean_of(sum)};
            }
        }
        emit_group(averager, &averager->groups[index], &mean, out);
    }
    record_free(&mean);
}

void averager_free(Averager *averager) {
    for (size_t i = 0; i < averager->group_keys.count; i++) {
        free(averager->groups[i].feature_sums);
        buffer_free(&averager->groups[i].unknown_pairs);
    }
    names_free(&averager->texts);
    names_free(&averager->anchors);
    names_free(&averager->group_keys);
    names_free(&averager->sum_keys);
    free(averager->groups);
    free(averager->sums);
    free(averager->features);
    buffer_free(&averager->key);
    buffer_free(&averager->unknown_pairs);
}
