#include "select/condition.h"

#include "base/anchor.h"
#include "ingest/numbers.h"
#include "ingest/source.h"
#include "ingest/times.h"

#define WORD_FIELDS (BIT(FIELD_TYPE) | BIT(FIELD_STATUS))
#define MEASURE_FIELDS (BIT(FIELD_RADIUS) | BIT(FIELD_CONFIDENCE))

static bool is_text(Field field) {
    return field < LABEL_COUNT ? label_is_text(field) : (BIT(field) & WORD_FIELDS) != 0;
}

bool condition_parse(Condition *condition, const char *word) {
    static const struct {
        const char *sign;
        int accepted;
    } signs[] = {{"!=", IS_BELOW | IS_ABOVE},
                 {"<=", IS_BELOW | IS_EQUAL},
                 {">=", IS_ABOVE | IS_EQUAL},
                 {"=", IS_EQUAL},
                 {"<", IS_BELOW},
                 {">", IS_ABOVE}};
    *condition = (Condition){.in_truth = starts_with(text_of(word), "truth.")};
    const char *name = word + (condition->in_truth ? strlen("truth.") : 0);
    const size_t size = strcspn(name, "!<>=");
    const Field field = condition->field = field_named(trimmed((Text){name, size}));
    if (!(BIT(field) & (LABEL_FIELDS | (condition->in_truth ? 0 : WORD_FIELDS | MEASURE_FIELDS)))) {
        return fail("'%s' starts with no field; use t, device, power, series, point, x, y, z, "
                    "floor, zone, type, status, radius or confidence",
                    word);
    }
    for (size_t i = 0; i < COUNT_OF(signs) && condition->accepted == 0; i++) {
        if (starts_with(text_of(name + size), signs[i].sign)) {
            condition->accepted = signs[i].accepted;
            condition->text = text_of(name + size + strlen(signs[i].sign));
        }
    }
    const bool orders =
        condition->accepted != IS_EQUAL && condition->accepted != (IS_BELOW | IS_ABOVE);
    if (condition->accepted == 0 || (orders && (is_text(field) || condition->text.size == 0))) {
        return fail("'%s' is no test; write FIELD=VALUE or FIELD!=VALUE, or compare a number with "
                    "<, <=, > or >= in quotes",
                    word);
    }
    if (is_text(field) || condition->text.size == 0) {
        return true;
    }
    return field == FIELD_T ? time_parse(condition->text, &condition->number)
                            : is_number(condition->text, &condition->number) ||
                                  fail("'%s' needs a number", word);
}

static bool is_same_name(Field field, Text a, Text b) {
    char first[MAC_DIGITS], second[MAC_DIGITS];
    return text_equals(a, b) || (field == FIELD_DEVICE && text_equals(anchor_canonical(a, first),
                                                                      anchor_canonical(b, second)));
}

bool condition_holds(const Condition *condition, const Record *record) {
    const Field field = condition->field;
    const bool is_fix = record->type == RECORD_FIX;
    const Labels *labels = !condition->in_truth ? &record->labels
                           : is_fix             ? &record->truth
                                                : &(Labels){0};
    const bool present = field < LABEL_COUNT
                             ? has_label(labels, field)
                             : field == FIELD_TYPE ||
                                   (is_fix && (field == FIELD_STATUS || record_has(record, field)));
    bool equal = !present && condition->text.size == 0;
    if (present && condition->text.size > 0 && is_text(field)) {
        equal = is_same_name(field, condition->text,
                             field == FIELD_TYPE     ? record->type_name
                             : field == FIELD_STATUS ? text_of(status_names[record->status])
                                                     : label_text(labels, field));
    } else if (present && condition->text.size > 0) {
        const double number = field == FIELD_RADIUS       ? record->radius
                              : field == FIELD_CONFIDENCE ? record->confidence
                                                          : label_number(labels, field);
        return condition->accepted & (number < condition->number   ? IS_BELOW
                                      : number > condition->number ? IS_ABOVE
                                                                   : IS_EQUAL);
    }
    return condition->accepted == (equal ? IS_EQUAL : IS_BELOW | IS_ABOVE);
}

bool conditions_hold(const Condition *conditions, size_t count, const Record *record) {
    uint64_t asked = 0, met = 0;
    for (size_t i = 0; i < count; i++) {
        const Condition *condition = &conditions[i];
        const bool holds = condition_holds(condition, record);
        if (condition->accepted == IS_EQUAL) {
            const uint64_t bit = (uint64_t)BIT(condition->field) << (condition->in_truth ? 32 : 0);
            asked |= bit;
            met |= holds ? bit : 0;
        } else if (!holds) {
            return false;
        }
    }
    return asked == met;
}
