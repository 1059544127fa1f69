// Numbers as programs, people and spreadsheets write them.
#pragma once

#include "base/text.h"
#include "ingest/settings.h"

// What a file has shown of its habits, which decide whether 1,234 is about one or a thousand.
typedef struct {
    DecimalMark stated;
    bool comma_is_usual;
    bool seen[DECIMAL_COMMA + 1];    // used as the decimal mark beyond doubt
    bool assumed[DECIMAL_COMMA + 1]; // taken for it where it could have grouped thousands
} NumberStyle;

typedef enum {
    NUMBER_READ,    // and finite
    NUMBER_MISSING, // empty, nan, inf, null, n/a and the like
    NUMBER_TEXT,
    NUMBER_UNCLEAR, // with a failure set
} NumberKind;

NumberKind number_parse(NumberStyle *style, Text text, double *value);

// A plain number, with no file around it.
static inline bool is_number(Text text, double *value) {
    return number_parse(&(NumberStyle){.stated = DECIMAL_POINT}, text, value) == NUMBER_READ;
}
