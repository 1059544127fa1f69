// Builds the --json output of a stage. Each json_put adds to `parent`: under `key` if that is an
// object, at the end if it is an array and `key` is NULL.
#pragma once

#include "base/buffer.h"

#include <json.h>

json_object *json_put(json_object *parent, const char *key, json_object *value); // NULL for null
json_object *json_put_object(json_object *parent, const char *key);
json_object *json_put_array(json_object *parent, const char *key);
void json_put_number(json_object *parent, const char *key, double number); // null unless finite
void json_put_count(json_object *parent, const char *key, size_t count);
void json_put_text(json_object *parent, const char *key, Text text);

// Appends `root` as one line, and frees it.
void json_finish(json_object *root, Buffer *out);
