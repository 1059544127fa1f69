#include "mqtt/wording.h"

#include "export/json_line.h"
#include "stream/emit.h"

#include <ctype.h>
#include <inttypes.h>
#include <json.h>

enum { NAME_LIMIT = 100, STATE_LIMIT = 255 };

static const char UNNAMED[] = "unnamed";

// Bytes other than letters, digits and the `kept` become `escape` and two hex digits.
static void write_escaped(Buffer *out, Text name, const char *kept, char escape) {
    const size_t start = out->size;
    if (name.size == 0) {
        buffer_printf(out, "%s", UNNAMED);
    }
    for (size_t i = 0; i < name.size; i++) {
        const unsigned char byte = (unsigned char)name.data[i];
        if (out->size - start >= NAME_LIMIT) {
            buffer_printf(out, "%c-%016" PRIx64, escape, text_hash(name));
            return;
        }
        const bool is_plain = isalnum(byte) || (byte != 0 && strchr(kept, byte) != NULL);
        if (is_plain && !(i == 0 && text_is(name, UNNAMED))) {
            *buffer_extend(out, 1) = (char)byte;
        } else {
            buffer_printf(out, "%c%02X", escape, byte);
        }
    }
}

void write_level(Buffer *out, Text name) {
    write_escaped(out, name, "_-.:", '%');
}

const char *device_topic(Buffer *topic, const char *prefix, Text device, const char *leaf) {
    topic->size = 0;
    buffer_printf(topic, "%s/", prefix);
    write_level(topic, device);
    buffer_printf(topic, "/%s", leaf);
    return topic->data;
}

const char *status_topic(Buffer *topic, const char *prefix) {
    topic->size = 0;
    buffer_printf(topic, "%s/status", prefix);
    return topic->data;
}

static void add_text(json_object *object, const char *key, Text text) {
    json_object_object_add(
        object, key, json_object_new_string_len(text.size > 0 ? text.data : "", (int)text.size));
}

void write_fix_json(Buffer *out, const Record *fix) {
    Buffer bytes = {0};
    Record answer = {0};
    emit_copy(&bytes, fix, BIT(FIELD_TRUTH) | BIT(FIELD_BELIEF), 0);
    if (record_parse(&answer, buffer_text(&bytes)) == PARSED && json_line_append(out, &answer, 0)) {
        out->size--; // the newline
    }
    record_free(&answer);
    buffer_free(&bytes);
}

void write_room(Buffer *out, const Record *fix) {
    const Labels *place = &fix->labels;
    const Text room = fix->status == STATUS_AWAY ? text_of(ROOM_AWAY)
                      : fix->status != STATUS_OK ? text_of(ROOM_UNKNOWN)
                      : place->zone.size > 0     ? place->zone
                      : place->point.size > 0    ? place->point
                                                 : text_of("home");
    const size_t start = out->size, size = smaller(room.size, STATE_LIMIT);
    buffer_append(out, room.data, size);
    text_make_printable(out->data + start, size);
}

void write_discovery(Buffer *topic, Buffer *payload, const char *discovery_prefix,
                     const char *prefix, Text device) {
    Buffer id = {0}, scratch = {0};
    json_object *config = json_object_new_object(), *owner = json_object_new_object();
    write_escaped(&id, text_of(prefix), "-", '_');
    buffer_printf(&id, "_");
    write_escaped(&id, device, "-", '_');
    add_text(owner, "identifiers", buffer_text(&id));
    add_text(owner, "name", device);
    buffer_printf(&id, "_room");

    add_text(config, "name", text_of("Room"));
    add_text(config, "unique_id", buffer_text(&id));
    add_text(config, "state_topic", text_of(device_topic(&scratch, prefix, device, "room")));
    add_text(config, "json_attributes_topic",
             text_of(device_topic(&scratch, prefix, device, "attributes")));
    add_text(config, "availability_topic", text_of(status_topic(&scratch, prefix)));
    json_object_object_add(config, "device", owner);
    const int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
    buffer_append_text(payload, text_of(json_object_to_json_string_ext(config, flags)));
    json_object_put(config);
    buffer_printf(topic, "%s/sensor/%s/config", discovery_prefix, id.data);
    buffer_free(&id);
    buffer_free(&scratch);
}
