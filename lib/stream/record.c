#include "stream/record.h"

#include "base/anchor.h"
#include "math/statistics.h"
#include "stream/cursor.h"

#include <math.h>
#include <stdio.h>

const char *const status_names[STATUS_COUNT] = {"ok", "unknown", "no-signal", "away"};
static const char *const type_names[RECORD_OTHER] = {"head", "packet", "scan",
                                                     "tick", "fix",    "end"};

enum { SPELLED_NUMBER_LIMIT = 1 << 20 };

// What the walk over a record saw of its known fields.
typedef struct {
    Token values[FIELD_COUNT];
    bool readings_are_valid;
} Seen;

static Parse refuse(const char *cause) {
    failure_set("%s", cause);
    return PARSE_FAILED;
}

static bool wrong_type(Field field, const char *wanted) {
    return fail("%s has the wrong type: it must be %s", field_names[field].data, wanted);
}

static double dbm_of(const Token *token) {
    return token->kind == TOKEN_NUMBER && is_heard(token->number) ? token->number : NAN;
}

// A short name and a whole dBm in one byte is nearly every reading. Returns how many it took.
static size_t take_short_readings(Cursor *cursor, Reading *readings, size_t count) {
    enum { LONGEST = 1 + 31 + 2 };
    const uint8_t *at = cursor->at, *const end = cursor->end;
    size_t taken = 0;
    for (; taken < count && end - at >= LONGEST && (at[0] & 0xE0) == 0xA0; taken++) {
        const size_t size = at[0] & 0x1FU;
        if (at[size + 1] != 0xD0 || (int8_t)at[size + 2] >= 0) {
            break;
        }
        readings[taken] = (Reading){{(const char *)at + 1, size}, (int8_t)at[size + 2]};
        at += size + 3;
    }
    cursor->at = at;
    return taken;
}

// Readings are most of a scan, so they are decoded in the same walk that measures it.
static bool take_readings(Record *record, Cursor *cursor, size_t count) {
    if (count > ANCHOR_LIMIT) {
        return false;
    }
    RESERVE(record->readings, record->reading_capacity, count);
    Cursor ahead = *cursor;
    Reading *readings = record->readings;
    for (size_t i = take_short_readings(&ahead, readings, count); i < count; i++) {
        Token name;
        Token level;
        if (cursor_next(&ahead, &name) != PARSED || name.kind != TOKEN_TEXT ||
            cursor_next(&ahead, &level) != PARSED ||
            (level.kind != TOKEN_NUMBER && level.kind != TOKEN_NIL)) {
            return false;
        }
        readings[i] = (Reading){token_text(&name), dbm_of(&level)};
    }
    record->reading_count = count;
    *cursor = ahead;
    return true;
}

static Parse walk_pair(Record *record, Cursor *cursor, Seen *seen) {
    const uint8_t *start = cursor->at;
    Token key;
    Parse parse = cursor_next(cursor, &key);
    if (parse != PARSED || key.kind != TOKEN_TEXT) {
        return parse != PARSED ? parse : refuse("a record has a key that is not text");
    }
    const Field field = field_named(token_text(&key));
    if (field == FIELD_COUNT) {
        return cursor_skip(cursor, 1);
    }
    if (record->spelled & BIT(field)) {
        failure_set("a record has %s twice", field_names[field].data);
        return PARSE_FAILED;
    }
    Token *value = &seen->values[field];
    parse = cursor_next(cursor, value);
    if (parse == PARSED && field == FIELD_RSSI && value->kind == TOKEN_MAP &&
        take_readings(record, cursor, value->size)) {
        seen->readings_are_valid = true;
    } else if (parse == PARSED && value->kind >= TOKEN_ARRAY) {
        parse = cursor_skip_contents(cursor, value, 1);
    }
    record->pairs[field] = cursor_since(cursor, start);
    record->spelled |= BIT(field);
    record->has |= value->kind == TOKEN_NIL ? 0 : BIT(field);
    return parse;
}

static bool decode_name(Record *record, Field field, const Token *token, Text *name) {
    if (token->kind == TOKEN_TEXT) {
        *name = token_text(token);
        return text_is_utf8(*name) || fail("%s is not UTF-8", field_names[field].data);
    }
    if (field == FIELD_DEVICE || token->kind != TOKEN_NUMBER || !(fabs(token->number) < 1e15) ||
        token->number != floor(token->number) ||
        record->spelled_numbers.count >= SPELLED_NUMBER_LIMIT) {
        return wrong_type(field, "text");
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)token->number);
    const size_t index = names_add(&record->spelled_numbers, text_of(digits));
    *name = record->spelled_numbers.items[index];
    return true;
}

static bool decode_label(Record *record, Field field, const Token *token, Labels *labels) {
    if (label_is_text(field)) {
        Text name = {0};
        const bool ok = decode_name(record, field, token, &name);
        label_set_text(labels, field, name);
        return ok;
    }
    if (token->kind != TOKEN_NUMBER) {
        return wrong_type(field, "a number");
    }
    if (!label_check_number(field, token->number)) {
        return false;
    }
    label_set_number(labels, field, token->number);
    return true;
}

// The items of an array or map that the walk has checked already.
static Cursor contents_of(const Record *record, const Token *token) {
    return cursor_over(
        (Text){token->data, (size_t)(record->bytes.data + record->bytes.size - token->data)});
}

static Text next_pair(Cursor *cursor, Token *value) {
    Token key;
    cursor_next(cursor, &key);
    if (key.kind >= TOKEN_ARRAY) {
        cursor_skip_contents(cursor, &key, 0);
    }
    cursor_next(cursor, value);
    if (value->kind >= TOKEN_ARRAY) {
        cursor_skip_contents(cursor, value, 0);
    }
    return key.kind == TOKEN_TEXT ? token_text(&key) : (Text){0};
}

static bool decode_truth(Record *record, const Token *map) {
    if (map->kind != TOKEN_MAP) {
        return wrong_type(FIELD_TRUTH, "a map of labels");
    }
    Cursor cursor = contents_of(record, map);
    for (size_t i = 0; i < map->size; i++) {
        Token value;
        const Field field = field_named(next_pair(&cursor, &value));
        if (field < LABEL_COUNT && value.kind != TOKEN_NIL &&
            !decode_label(record, field, &value, &record->truth)) {
            return fail_at("truth");
        }
    }
    return true;
}

static size_t image_side(const Token *token) {
    const bool fits =
        token->kind == TOKEN_NUMBER && token->number >= 1 && token->number <= ANCHOR_LIMIT;
    return fits && token->number == floor(token->number) ? (size_t)token->number : 0;
}

static bool decode_image(Record *record, const Token *map) {
    Image *image = &record->image;
    size_t size = 0;
    Cursor cursor = map->kind == TOKEN_MAP ? contents_of(record, map) : (Cursor){0};
    for (size_t i = 0; map->kind == TOKEN_MAP && i < map->size; i++) {
        Token value;
        const Text key = next_pair(&cursor, &value);
        if (text_is(key, "rows")) {
            image->rows = image_side(&value);
        } else if (text_is(key, "columns")) {
            image->columns = image_side(&value);
        } else if (text_is(key, "channels")) {
            image->channels = image_side(&value);
        } else if (text_is(key, "pixels") && value.kind == TOKEN_BIN) {
            image->pixels = (const uint8_t *)value.data;
            size = value.size;
        }
    }
    return (size > 0 && size == (uint64_t)image->rows * image->columns * image->channels) ||
           wrong_type(FIELD_IMAGE, "a map of rows, columns, channels and that many pixels");
}

static bool decode_features(Record *record, const Token *token) {
    bool valid = token->kind == TOKEN_BIN && token->size % sizeof(float) == 0;
    record->feature_count = token->size / sizeof(float);
    if (token->kind == TOKEN_ARRAY) {
        Cursor cursor = contents_of(record, token);
        record->feature_count = token->size;
        valid = true;
        for (size_t i = 0; valid && i < token->size; i++) {
            Token item;
            valid = cursor_next(&cursor, &item) == PARSED && item.kind == TOKEN_NUMBER;
        }
    }
    return valid || wrong_type(FIELD_FEATURES, "a bin of float32 or an array of numbers");
}

static bool decode_scan(Record *record, const Seen *seen) {
    const Token *values = seen->values;
    if (!(record->has & (BIT(FIELD_RSSI) | BIT(FIELD_FEATURES) | BIT(FIELD_IMAGE)))) {
        return fail("a scan has no rssi; write an empty map if nothing was heard");
    }
    if (record_has(record, FIELD_RSSI) && !seen->readings_are_valid) {
        return values[FIELD_RSSI].kind == TOKEN_MAP && values[FIELD_RSSI].size > ANCHOR_LIMIT
                   ? fail("a scan has more than the limit of %d anchors", ANCHOR_LIMIT)
                   : wrong_type(FIELD_RSSI, "a map from anchor to dBm");
    }
    return (!record_has(record, FIELD_FEATURES) ||
            decode_features(record, &values[FIELD_FEATURES])) &&
           (!record_has(record, FIELD_IMAGE) || decode_image(record, &values[FIELD_IMAGE]));
}

static bool decode_packet(Record *record, const Token *values) {
    if (!record_has(record, FIELD_ANCHOR) || values[FIELD_ANCHOR].kind != TOKEN_TEXT) {
        return wrong_type(FIELD_ANCHOR, "text in every packet");
    }
    const bool answered = record_has(record, FIELD_RSSI);
    if (answered && values[FIELD_RSSI].kind != TOKEN_NUMBER) {
        return wrong_type(FIELD_RSSI, "a number or nil in a packet");
    }
    RESERVE(record->readings, record->reading_capacity, 1);
    record->readings[0] =
        (Reading){token_text(&values[FIELD_ANCHOR]), answered ? dbm_of(&values[FIELD_RSSI]) : NAN};
    record->reading_count = 1;
    return true;
}

static bool decode_measure(const Record *record, const Token *values, Field field, double *number) {
    const bool present = record_has(record, field);
    *number = present ? values[field].number : NAN;
    return !present || (values[field].kind == TOKEN_NUMBER && isfinite(*number) && *number >= 0) ||
           wrong_type(field, "a number, zero or more");
}

static bool decode_status(Record *record, const Token *token) {
    for (int status = 0; token->kind == TOKEN_TEXT && status < STATUS_COUNT; status++) {
        if (text_is(token_text(token), status_names[status])) {
            record->status = (Status)status;
            return true;
        }
    }
    return wrong_type(FIELD_STATUS, "ok, unknown, no-signal or away");
}

static bool decode_fix(Record *record, const Token *values) {
    record->status = STATUS_OK;
    record->truth = no_labels;
    if (record_has(record, FIELD_BELIEF) && values[FIELD_BELIEF].kind != TOKEN_ARRAY) {
        return wrong_type(FIELD_BELIEF, "an array");
    }
    return (!record_has(record, FIELD_STATUS) || decode_status(record, &values[FIELD_STATUS])) &&
           decode_measure(record, values, FIELD_RADIUS, &record->radius) &&
           decode_measure(record, values, FIELD_CONFIDENCE, &record->confidence) &&
           (!record_has(record, FIELD_TRUTH) || decode_truth(record, &values[FIELD_TRUTH]));
}

static RecordType type_named(Text name) {
    if (text_is(name, "scan")) {
        return RECORD_SCAN;
    }
    int type = 0;
    while (type < RECORD_OTHER && !text_is(name, type_names[type])) {
        type++;
    }
    return (RecordType)type;
}

static bool decode(Record *record, const Seen *seen) {
    if (!record_has(record, FIELD_TYPE) || seen->values[FIELD_TYPE].kind != TOKEN_TEXT) {
        return fail("a record has no type");
    }
    record->type_name = token_text(&seen->values[FIELD_TYPE]);
    record->type = type_named(record->type_name);
    if (record->type == RECORD_HEAD || record->type >= RECORD_END) {
        record->reading_count = 0;
        return true;
    }
    for (FieldSet left = record->has & LABEL_FIELDS; left != 0; left &= left - 1) {
        const Field field = first_field(left);
        if (!decode_label(record, field, &seen->values[field], &record->labels)) {
            return false;
        }
    }
    if (has_label(&record->labels, FIELD_X) != has_label(&record->labels, FIELD_Y)) {
        return fail("a record has only one of x and y; give both or neither");
    }
    switch (record->type) {
    case RECORD_SCAN:
        return decode_scan(record, seen);
    case RECORD_PACKET:
        return decode_packet(record, seen->values);
    case RECORD_FIX:
        return decode_fix(record, seen->values);
    default:
        return record_has(record, FIELD_T) || fail("a tick has no t");
    }
}

Parse record_parse(Record *record, Text input) {
    if (input.size == 0) {
        return PARSE_SHORT;
    }
    const uint8_t tag = (uint8_t)input.data[0];
    if ((tag & 0xF0) != 0x80 && tag != 0xDE && tag != 0xDF && tag != 0xC1) {
        return refuse("a record is not a MessagePack map");
    }
    record->has = record->spelled = 0;
    record->reading_count = record->feature_count = 0;
    record->labels = no_labels;
    record->image = (Image){0};
    Seen seen; // only the spelled fields are read, and this runs a million times a second
    seen.readings_are_valid = false;
    Cursor cursor = cursor_over(input);
    Token map;
    Parse parse = cursor_next(&cursor, &map);
    for (size_t i = 0; parse == PARSED && i < map.size; i++) {
        parse = walk_pair(record, &cursor, &seen);
    }
    if (parse != PARSED) {
        return parse;
    }
    record->pair_count = map.size;
    record->bytes = cursor_since(&cursor, cursor.start);
    return decode(record, &seen) ? PARSED : PARSE_FAILED;
}

void record_free(Record *record) {
    free(record->readings);
    names_free(&record->spelled_numbers);
    *record = (Record){0};
}

Text record_value(const Record *record, Field field) {
    Cursor cursor = cursor_over(record->pairs[field]);
    cursor_skip(&cursor, 0);
    return (Text){(const char *)cursor.at, (size_t)(cursor.end - cursor.at)};
}

bool record_features(const Record *record, float *values) {
    if (record->feature_count == 0) {
        return true;
    }
    Cursor cursor = cursor_over(record_value(record, FIELD_FEATURES));
    Token token;
    cursor_next(&cursor, &token);
    if (token.kind == TOKEN_BIN) {
        memcpy(values, token.data, token.size);
    } else {
        for (size_t i = 0; i < record->feature_count; i++) {
            cursor_next(&cursor, &token);
            values[i] = (float)token.number;
        }
    }
    return all_finite(values, record->feature_count) ||
           fail("features hold NaN or infinity; correct the stage that wrote them");
}

bool record_expect(const Record *record, RecordType wanted) {
    const RecordType type = record->type;
    if (type == RECORD_OTHER && text_is(record->type_name, "member")) {
        return fail(
            "this is a model where a stream of data is needed; check the order of the files");
    }
    if (type == wanted || (type != RECORD_PACKET && type != RECORD_SCAN && type != RECORD_FIX)) {
        return true;
    }
    const char *remedy = wanted == RECORD_FIX    ? "put locate before this stage"
                         : type == RECORD_PACKET ? "put rssi-scan before this stage"
                                                 : "give this stage the readings themselves";
    return fail("this is a %s where a %s is needed; %s", type_names[type], type_names[wanted],
                remedy);
}
