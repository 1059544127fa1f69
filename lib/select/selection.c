#include "select/selection.h"

#include "base/anchor.h"
#include "ingest/numbers.h"
#include "ingest/source.h"
#include "ingest/times.h"
#include "stream/emit.h"
#include "stream/record_kind.h"

#include <math.h>

static Condition *new_condition(Conditions *conditions) {
    RESERVE(conditions->items, conditions->capacity, conditions->count + 1);
    return &conditions->items[conditions->count++];
}

bool selection_want(Selection *selection, const char *test) {
    return condition_parse(new_condition(&selection->wanted), test);
}

bool selection_drop(Selection *selection, const char *test) {
    return condition_parse(new_condition(&selection->unwanted), test);
}

bool selection_want_device(Selection *selection, const char *name) {
    *new_condition(&selection->wanted) =
        (Condition){FIELD_DEVICE, .accepted = IS_EQUAL, .text = text_of(name)};
    return *name != 0 || fail("--device needs a name");
}

static bool parse_moment(Text text, double open_end, Moment *moment) {
    *moment = (Moment){open_end, starts_with(text, "+")};
    if (moment->is_relative) {
        return is_number(text, &moment->t) || fail("'%.*s' is not +SECONDS", SHOWN(text));
    }
    return text.size == 0 || time_parse(text, &moment->t);
}

static bool parse_span(Text from, Text to, Span *span) {
    return parse_moment(from, -INFINITY, &span->from) && parse_moment(to, INFINITY, &span->to) &&
           (span->from.is_relative != span->to.is_relative || span->from.t < span->to.t ||
            fail("a span of time must start before it ends"));
}

bool selection_set_span(Selection *selection, const char *since, const char *until) {
    selection->has_span = since != NULL || until != NULL;
    return parse_span(text_of(since != NULL ? since : ""), text_of(until != NULL ? until : ""),
                      &selection->span);
}

bool selection_add_cut(Selection *selection, const char *word) {
    const size_t comma = strcspn(word, ",");
    RESERVE(selection->cuts, selection->cut_capacity, selection->cut_count + 1);
    return word[comma] == ',' ? parse_span((Text){word, comma}, text_of(word + comma + 1),
                                           &selection->cuts[selection->cut_count++])
                              : fail("--cut takes FROM,TO, not '%s'", word);
}

bool selection_set_label(Selection *selection, const char *word) {
    Condition value;
    if (!condition_parse(&value, word)) {
        return false;
    }
    if (value.field >= LABEL_COUNT || value.in_truth || value.accepted != IS_EQUAL ||
        value.text.size == 0) {
        return fail("--set takes LABEL=VALUE, not '%s'", word);
    }
    selection->replaced |= BIT(value.field);
    if (label_is_text(value.field)) {
        label_set_text(&selection->labels, value.field, value.text);
        return text_is_utf8(value.text) || fail("'%s' is not UTF-8", word);
    }
    if (!label_check_number(value.field, value.number)) {
        return false;
    }
    label_set_number(&selection->labels, value.field, value.number);
    return true;
}

bool selection_unset_label(Selection *selection, const char *name) {
    const Field field = field_named(text_of(name));
    selection->replaced |= BIT(field);
    return field < LABEL_COUNT ||
           fail("'%s' is no label; use t, device, power, series, point, x, y, z, floor or zone",
                name);
}

bool selection_check(const Selection *selection) {
    const FieldSet plane = BIT(FIELD_X) | BIT(FIELD_Y);
    return (field_count(selection->replaced & plane) != 1 &&
            field_count(selection->labels.has & plane) != 1) ||
           fail("x and y go together; set or unset both");
}

static bool is_within(const Selection *selection, const Span *span, double t) {
    return t >= span->from.t + (span->from.is_relative ? selection->start : 0) &&
           t < span->to.t + (span->to.is_relative ? selection->start : 0);
}

static bool is_in_time(Selection *selection, const Labels *labels) {
    if (!has_label(labels, FIELD_T)) {
        selection->untimed++;
        return !selection->has_span;
    }
    if (!selection->has_start) {
        selection->has_start = true;
        selection->start = labels->t;
    }
    for (size_t i = 0; i < selection->cut_count; i++) {
        if (is_within(selection, &selection->cuts[i], labels->t)) {
            return false;
        }
    }
    return !selection->has_span || is_within(selection, &selection->span, labels->t);
}

static bool is_listed_anchor(Selection *selection, const Names *list, Text anchor) {
    const size_t index = list->count > 0 ? anchor_find(list, anchor) : NOT_FOUND;
    if (index != NOT_FOUND) {
        names_add(&selection->met_anchors, list->items[index]);
    }
    return index != NOT_FOUND;
}

static size_t keep_readings(Selection *selection, const Record *record) {
    size_t count = 0;
    RESERVE(selection->readings, selection->reading_capacity, record->reading_count);
    for (size_t i = 0; i < record->reading_count; i++) {
        const Text anchor = record->readings[i].anchor;
        const bool wanted = selection->kept_anchors.count == 0 ||
                            is_listed_anchor(selection, &selection->kept_anchors, anchor);
        if (!is_listed_anchor(selection, &selection->dropped_anchors, anchor) && wanted) {
            selection->readings[count++] = record->readings[i];
        }
    }
    return count;
}

static bool trim_scan(Selection *selection, const Record **record, size_t count) {
    if (record_has(*record, FIELD_FEATURES) || record_has(*record, FIELD_IMAGE)) {
        return fail("its features or image would still hold the anchor; choose anchors before "
                    "rssi-norm or rssi2img");
    }
    selection->trimmed.size = 0;
    emit_copy(&selection->trimmed, *record, BIT(FIELD_RSSI), 1);
    pack_readings(pack_field(&selection->trimmed, FIELD_RSSI), selection->readings, count);
    *record = &selection->record;
    return record_parse(&selection->record, buffer_text(&selection->trimmed)) == PARSED;
}

bool selection_apply(Selection *selection, const Record *record, Buffer *out) {
    if (!is_reading_or_fix(record)) {
        if (record->type != RECORD_TICK || is_in_time(selection, &record->labels)) {
            buffer_append_text(out, record->bytes);
        }
        return true;
    }
    selection->seen++;
    const Conditions *wanted = &selection->wanted, *unwanted = &selection->unwanted;
    if (!is_in_time(selection, &record->labels) ||
        !conditions_hold(wanted->items, wanted->count, record) ||
        (unwanted->count > 0 && conditions_hold(unwanted->items, unwanted->count, record))) {
        return true;
    }
    if (selection->kept_anchors.count + selection->dropped_anchors.count > 0) {
        const size_t count = keep_readings(selection, record);
        if (count < record->reading_count && record->type == RECORD_PACKET) {
            return true;
        }
        if (count < record->reading_count && !trim_scan(selection, &record, count)) {
            return false;
        }
    }
    selection->kept++;
    if (selection->replaced != 0) {
        emit_with_labels(out, record, &selection->labels, selection->replaced);
    } else {
        buffer_append_text(out, record->bytes);
    }
    return true;
}

static void note_unmet(const Selection *selection, const Names *list) {
    size_t unmet = 0;
    Text example = {0};
    for (size_t i = 0; i < list->count; i++) {
        if (names_find(&selection->met_anchors, list->items[i]) == NOT_FOUND && unmet++ == 0) {
            example = list->items[i];
        }
    }
    if (unmet > 0) {
        note("named anchors that no selected record has: %zu, such as '%.*s'", unmet,
             SHOWN(example));
    }
}

bool selection_finish(const Selection *selection) {
    const bool uses_time = selection->has_span || selection->cut_count > 0;
    if (uses_time && selection->seen > 0 && selection->untimed == selection->seen) {
        return fail("no record has a time; select by another field with --where");
    }
    if (uses_time && selection->untimed > 0) {
        note("records %s for having no time: %zu", selection->has_span ? "dropped" : "kept",
             selection->untimed);
    }
    if (selection->seen > 0 && selection->kept == 0) {
        note("none of the %zu records was selected", selection->seen);
    } else if (selection->seen > 0) {
        note_unmet(selection, &selection->kept_anchors);
        note_unmet(selection, &selection->dropped_anchors);
    }
    return true;
}

void selection_free(Selection *selection) {
    free(selection->wanted.items);
    free(selection->unwanted.items);
    free(selection->cuts);
    names_free(&selection->kept_anchors);
    names_free(&selection->dropped_anchors);
    names_free(&selection->met_anchors);
    free(selection->readings);
    buffer_free(&selection->trimmed);
    record_free(&selection->record);
}
