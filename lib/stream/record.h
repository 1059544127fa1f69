// One record of a stream, checked, with its known fields decoded. All Text points into `bytes`.
#pragma once

#include "base/names.h"
#include "stream/labels.h"

enum { RECORD_SIZE_LIMIT = 64 << 20, NESTING_LIMIT = 16 };

typedef enum {
    RECORD_HEAD,
    RECORD_PACKET,
    RECORD_SCAN,
    RECORD_TICK,
    RECORD_FIX,
    RECORD_END,
    RECORD_OTHER, // only `type` is decoded
} RecordType;

typedef enum { STATUS_OK, STATUS_UNKNOWN, STATUS_NO_SIGNAL, STATUS_AWAY, STATUS_COUNT } Status;
extern const char *const status_names[STATUS_COUNT];

typedef struct {
    Text anchor;
    double dbm; // NaN unless heard
} Reading;

// The `image` field: a map of these four. Pixels are row by row, channels last (red first).
typedef struct {
    size_t rows, columns, channels;
    const uint8_t *pixels;
} Image;

// A zeroed Record is ready for record_parse(), which may be called again and again.
typedef struct {
    RecordType type;
    Text type_name;
    Text bytes;
    size_t pair_count;
    FieldSet has;            // known fields that are present and not nil
    FieldSet spelled;        // those, and the nil ones
    Text pairs[FIELD_COUNT]; // key and value of each spelled field, as bytes
    Labels labels;           // of a fix: its answer

    Reading *readings; // a scan's map, or the one reading of a packet
    size_t reading_count;
    size_t feature_count;
    Image image;

    Status status; // the rest belongs to a fix
    double radius, confidence;
    Labels truth;

    size_t reading_capacity;
    Names spelled_numbers; // `zone: 3` reads as the name "3"
} Record;

typedef enum { PARSED, PARSE_SHORT, PARSE_FAILED } Parse;

// Parses the record at the start of `input`. PARSE_SHORT means that more bytes may complete it.
Parse record_parse(Record *record, Text input);
void record_free(Record *record);

static inline bool record_has(const Record *record, Field field) {
    return (record->has & BIT(field)) != 0;
}

Text record_value(const Record *record, Field field); // a present field's value, as bytes

// Writes feature_count values. Fails on NaN and infinity.
bool record_features(const Record *record, float *values);

// Fails, naming the stage that is missing, if this is a packet, scan or fix other than `wanted`.
// A model's member is refused too.
bool record_expect(const Record *record, RecordType wanted);

// Receives records from a step that makes its own.
typedef struct {
    bool (*take)(void *context, const Record *record);
    void *context;
} RecordSink;
