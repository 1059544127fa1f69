// JSON as firmware writes it, one value at a time, through json-c.
#pragma once

#include "ingest/merge.h"
#include "ingest/source.h"
#include "ingest/values.h"

#include <json.h>

// A zeroed JsonReader is ready.
typedef struct JsonReader {
    json_tokener *tokener;
    Buffer mended;
    Merge merge;
    ImportSettings settings; // these two serve where there is no importer
    Values values;
} JsonReader;

// Parses an object or array that fills the text. The caller releases it with json_object_put().
// A failure never quotes the text.
bool json_read(JsonReader *reader, Text text, json_object **value);

// Consumes the object at the source's cursor.
bool json_take_object(Source *source, Text *text);
void json_reader_free(JsonReader *reader);

// NULL unless `object` is an object that has the key, with a value of that type.
json_object *json_member(const json_object *object, const char *key, json_type type);

// Any value as it would stand in a cell; empty for null and NULL.
Text json_cell(json_object *value);

// The text of a string, a number or a boolean under the key; else empty.
Text json_scalar(const json_object *object, const char *key);

#define EACH_MEMBER(entry, object)                                                                 \
    for (struct lh_entry * (entry) = json_object_get_object(object)->head; (entry) != NULL;        \
         (entry) = (entry)->next)

static inline const char *member_key(const struct lh_entry *entry) {
    return lh_entry_k(entry);
}

static inline json_object *member_value(const struct lh_entry *entry) {
    return lh_entry_v(entry);
}
