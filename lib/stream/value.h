// Checked access to unpacked MessagePack: the contents of heads and models. Every getter accepts
// NULL, and fails with a message that names the key when it is missing or of the wrong type.
#pragma once

#include "base/names.h"
#include "stream/labels.h"

#include <msgpack.h>

typedef msgpack_object Value;

// Owns the tree. Text and tensors in it point into the bytes that it was parsed from.
typedef struct {
    msgpack_zone *zone;
    Value root;
} Document;

// Unpacked, a value of one byte takes 24. A tensor is one value.
enum { DOCUMENT_VALUE_LIMIT = 4000000 };
bool document_fits(Text record);

bool document_parse(Document *document, Text bytes);
void document_free(Document *document);

const Value *value_find(const Value *map, const char *key); // NULL if absent or nil
size_t value_count(const Value *array);                     // 0 unless it is an array
const Value *value_at(const Value *array, size_t index);    // NULL past the end
Text value_text(const Value *value);                        // empty unless it is text
double value_number(const Value *value);                    // NaN unless it is a number
bool value_is_true(const Value *value);
bool value_labels(const Value *map, Labels *labels); // what pack_labels() wrote

bool get_text(const Value *map, const char *key, Text *text);
bool get_number(const Value *map, const char *key, double *number); // finite
bool get_size(const Value *map, const char *key, size_t lowest, size_t highest, size_t *size);
bool get_bin(const Value *map, const char *key, Text *bytes);
bool get_doubles(const Value *map, const char *key, double *values, size_t count); // a plain array
bool get_names(const Value *map, const char *key, Names *names); // distinct, in order

// Exactly `count` finite float32 in a bin. The second form checks the size, then allocates.
bool get_floats(const Value *map, const char *key, float *values, size_t count);
bool get_new_floats(const Value *map, const char *key, float **values, size_t count);

// Exactly `count` little-endian uint32 in a bin, each below `limit`.
bool get_new_indexes(const Value *map, const char *key, uint32_t **indexes, size_t count,
                     size_t limit);
