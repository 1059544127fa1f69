#include "eval/json.h"

#include "export/json_line.h"

#include <math.h>

json_object *json_put(json_object *parent, const char *key, json_object *value) {
    if (key == NULL) {
        json_object_array_add(parent, value);
    } else {
        json_object_object_add(parent, key, value);
    }
    return value;
}

json_object *json_put_object(json_object *parent, const char *key) {
    return json_put(parent, key, json_object_new_object());
}

json_object *json_put_array(json_object *parent, const char *key) {
    return json_put(parent, key, json_object_new_array());
}

void json_put_number(json_object *parent, const char *key, double number) {
    static char format[] = "%.15g"; // all that a double holds, without the noise of its last bits
    json_object *value = isfinite(number) ? json_object_new_double(number) : NULL;
    if (value != NULL) {
        json_object_set_serializer(value, json_object_double_to_json_string, format, NULL);
    }
    json_put(parent, key, value);
}

void json_put_count(json_object *parent, const char *key, size_t count) {
    json_put(parent, key, json_object_new_int64((int64_t)count));
}

void json_put_text(json_object *parent, const char *key, Text text) {
    char *copy = text_copy(text);
    if (!text_is_utf8(text)) {
        text_make_printable(copy, text.size);
    }
    json_put(parent, key, json_object_new_string_len(copy, (int)text.size));
    free(copy);
}

void json_finish(json_object *root, Buffer *out) {
    json_append_printable(
        out, text_of(json_object_to_json_string_ext(root, JSON_C_TO_STRING_NOSLASHESCAPE)));
    buffer_append(out, "\n", 1);
    json_object_put(root);
}
