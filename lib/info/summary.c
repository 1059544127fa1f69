#include "info/summary.h"

#include "base/anchor.h"
#include "eval/json.h"

#include <math.h>
#include <stdio.h>

#define RANGED_FIELDS (BIT(FIELD_T) | POSITION_FIELDS)

static void tally(Tallied *tallied, double value) {
    tallied->lowest = tallied->count == 0 || value < tallied->lowest ? value : tallied->lowest;
    tallied->highest = tallied->count == 0 || value > tallied->highest ? value : tallied->highest;
    tallied->sum += value;
    tallied->count++;
}

// NaN enters the value without counting it.
static void census_add(Census *census, Text value, double number) {
    size_t index = names_find(&census->values, value);
    if (index == NOT_FOUND && census->values.count == DISTINCT_LIMIT) {
        census->overflowed = true;
        return;
    }
    if (index == NOT_FOUND) {
        index = names_add(&census->values, value);
        RESERVE(census->tallies, census->capacity, index + 1);
        census->tallies[index] = (Tallied){0};
    }
    if (!isnan(number)) {
        tally(&census->tallies[index], number);
    }
}

static void census_free(Census *census) {
    names_free(&census->values);
    free(census->tallies);
}

static int by_count(const void *left, const void *right, void *context) {
    const Census *census = context;
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    if (census->tallies[a].count != census->tallies[b].count) {
        return census->tallies[a].count > census->tallies[b].count ? -1 : 1;
    }
    return strverscmp(census->values.items[a].data, census->values.items[b].data);
}

size_t *census_order(const Census *census) {
    size_t *order = NEW(size_t, census->values.count);
    for (size_t i = 0; i < census->values.count; i++) {
        order[i] = i;
    }
    qsort_r(order, census->values.count, sizeof *order, by_count, (void *)census);
    return order;
}

static void add_labels(Summary *summary, const Labels *labels) {
    for (FieldSet left = labels->has; left != 0; left &= left - 1) {
        const Field field = first_field(left);
        char digits[32];
        if (BIT(field) & RANGED_FIELDS) {
            tally(&summary->ranges[field], label_number(labels, field));
        } else if (label_is_text(field)) {
            census_add(&summary->labels[field], label_text(labels, field), 0);
        } else {
            const double number = label_number(labels, field);
            if (number == floor(number)) { // much quicker than %g
                snprintf(digits, sizeof digits, "%lld", (long long)number);
            } else {
                snprintf(digits, sizeof digits, "%.15g", number);
            }
            census_add(&summary->labels[field], text_of(digits), 0);
        }
    }
    if (has_position(labels)) {
        const double key[] = {labels->x, labels->y, labels->z, (double)labels->floor};
        census_add(&summary->positions, (Text){(const char *)key, sizeof key}, 0);
    }
}

static void copy_number(json_object *to, const char *key, const Value *value) {
    if (!isnan(value_number(value))) {
        json_put_number(to, key, value_number(value));
    }
}

static void add_member(Summary *summary, const Value *part) {
    if (summary->members == NULL) {
        summary->members = json_object_new_array();
    }
    json_object *member = json_put_object(summary->members, NULL);
    size_t parameters = 0;
    size_t estimated = 0;
    json_put_text(member, "kind", value_text(value_find(part, "kind")));
    copy_number(member, "weight", value_find(part, "weight"));
    copy_number(member, "area_weight", value_find(part, "area_weight"));
    json_put_count(member, "parameters",
                   get_size(part, "parameters", 0, INT32_MAX, &parameters) ? parameters : 0);
    if (get_size(part, "estimated", 1, ANCHOR_LIMIT, &estimated)) {
        json_put_count(member, "estimated_anchors", estimated);
    }
}

static void add_expectations(Summary *summary, const Value *part) {
    const Value *expected = value_find(part, "expected");
    if (summary->expected == NULL) {
        summary->expected = json_object_new_array();
    }
    for (size_t i = 0; i < value_count(expected); i++) {
        const Value *entry = value_at(expected, i);
        json_object *row = json_put_object(summary->expected, NULL);
        json_put_text(row, "method", value_text(value_find(entry, "method")));
        copy_number(row, "mean", value_find(entry, "mean"));
        copy_number(row, "hit_rate", value_find(entry, "hit_rate"));
    }
}

static bool add_part(Summary *summary, const Record *record) {
    Document part = {0};
    const bool ok = document_parse(&part, record->bytes);
    if (text_is(record->type_name, "member")) {
        add_member(summary, &part.root);
    } else if (text_is(record->type_name, "calibration")) {
        add_expectations(summary, &part.root);
    }
    summary->is_custom |= value_is_true(value_find(&part.root, "custom"));
    document_free(&part);
    return ok;
}

bool summary_add(Summary *summary, const Record *record) {
    census_add(&summary->types, record->type_name, 0);
    if (record->type == RECORD_OTHER) {
        return add_part(summary, record);
    }
    add_labels(summary, &record->labels);
    bool heard = false;
    for (size_t i = 0; record->type != RECORD_FIX && i < record->reading_count; i++) {
        char storage[MAC_DIGITS];
        const Reading *reading = &record->readings[i];
        census_add(&summary->anchors, anchor_canonical(reading->anchor, storage), reading->dbm);
        heard |= !isnan(reading->dbm);
    }
    if (record->type == RECORD_SCAN) {
        summary->silent_scans += !heard;
        summary->feature_count = record->feature_count;
        summary->image = record->image;
    } else if (record->type == RECORD_FIX) {
        census_add(&summary->statuses, text_of(status_names[record->status]), 0);
    }
    return true;
}

static void put_census(json_object *root, const char *key, const Census *census, bool with_levels) {
    json_object *list = json_put_array(root, key);
    size_t *order = census_order(census);
    for (size_t i = 0; i < census->values.count; i++) {
        const Tallied *tallied = &census->tallies[order[i]];
        json_object *entry = json_put_object(list, NULL);
        json_put_text(entry, "name", census->values.items[order[i]]);
        json_put_count(entry, "count", tallied->count);
        if (with_levels && tallied->count > 0) {
            json_put_number(entry, "weakest", tallied->lowest);
            json_put_number(entry, "mean", tallied->sum / (double)tallied->count);
            json_put_number(entry, "strongest", tallied->highest);
        }
    }
    free(order);
    if (census->overflowed) {
        note("only the first %d distinct values of %s are counted", DISTINCT_LIMIT, key);
    }
}

static void put_head(json_object *root, const Head *head) {
    json_put_number(root, "metres_per_unit", head_scale(head));
    json_object *steps = json_put_array(root, "steps");
    const Value *anchors = NULL;
    for (size_t i = 0; i < value_count(head->steps); i++) {
        const Value *step = value_at(head->steps, i);
        const Value *listed = value_find(value_find(step, "fitted"), "anchors");
        json_put_text(steps, NULL, step_stage(step));
        anchors = listed != NULL ? listed : anchors;
    }
    json_object *columns = json_put_array(root, "fitted_anchors");
    for (size_t i = 0; i < value_count(anchors); i++) {
        json_put_text(columns, NULL, value_text(value_at(anchors, i)));
    }
}

static void put_model(json_object *root, const Summary *summary) {
    size_t parameters = 0;
    for (size_t i = 0; i < json_object_array_length(summary->members); i++) {
        json_object *member = json_object_array_get_idx(summary->members, i);
        if (json_object_get_double(json_object_object_get(member, "weight")) > 0 ||
            json_object_get_double(json_object_object_get(member, "area_weight")) > 0) {
            parameters +=
                (size_t)json_object_get_int64(json_object_object_get(member, "parameters"));
        }
    }
    json_put_count(root, "parameters", parameters);
    json_put(root, "custom_stage", json_object_new_boolean(summary->is_custom));
    json_put(root, "members", json_object_get(summary->members));
    json_put(root, "expected", json_object_get(summary->expected));
}

json_object *summary_to_json(const Summary *summary, const Head *head) {
    json_object *root = json_object_new_object();
    json_put_text(root, "kind", text_of(summary->members != NULL ? "model" : "stream"));
    put_head(root, head);
    if (summary->members != NULL) {
        put_model(root, summary);
        return root;
    }
    put_census(root, "records", &summary->types, false);
    json_put_count(root, "silent_scans", summary->silent_scans);
    json_put_count(root, "positions", summary->positions.values.count);
    json_put_count(root, "features", summary->feature_count);
    if (summary->image.rows > 0) {
        json_object *image = json_put_object(root, "image");
        json_put_count(image, "rows", summary->image.rows);
        json_put_count(image, "columns", summary->image.columns);
        json_put_count(image, "channels", summary->image.channels);
    }
    for (Field field = 0; field < LABEL_COUNT; field++) {
        if (!(BIT(field) & RANGED_FIELDS)) {
            put_census(root, field_names[field].data, &summary->labels[field], false);
        } else if (summary->ranges[field].count > 0) {
            json_object *range = json_put_array(root, field_names[field].data);
            json_put_number(range, NULL, summary->ranges[field].lowest);
            json_put_number(range, NULL, summary->ranges[field].highest);
        }
    }
    put_census(root, "status", &summary->statuses, false);
    put_census(root, "anchors", &summary->anchors, true);
    return root;
}

void summary_free(Summary *summary) {
    census_free(&summary->types);
    census_free(&summary->anchors);
    census_free(&summary->statuses);
    census_free(&summary->positions);
    for (size_t i = 0; i < LABEL_COUNT; i++) {
        census_free(&summary->labels[i]);
    }
    json_object_put(summary->members);
    json_object_put(summary->expected);
}
