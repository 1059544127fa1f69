#include "ingest/message.h"

#include "base/anchor.h"
#include "ingest/payload.h"
#include "stream/emit.h"

#include <ctype.h>
#include <math.h>

enum { TAIL_LEVELS = 4, KEY_DIGITS = 32 };

typedef enum { SENDER_OTHER, SENDER_ESPRESENSE, SENDER_GATEWAY, SENDER_STATUS } Sender;

typedef struct {
    Sender sender;
    Text anchor, device;
} Route;

static Route route_of(Text topic) {
    Text tail[TAIL_LEVELS] = {{0}}; // the last level first
    bool has_status_level = false;
    for (size_t slash = 0; slash != NOT_FOUND;) {
        slash = text_search(topic, "/");
        memmove(tail + 1, tail, sizeof tail - sizeof *tail);
        tail[0] = (Text){topic.data, smaller(slash, topic.size)};
        has_status_level |= text_is(tail[0], "espresense") ||
                            text_search(tail[0], "toMQTT") != NOT_FOUND ||
                            text_search(tail[0], "MQTTto") != NOT_FOUND;
        topic = text_after(topic, slash == NOT_FOUND ? 0 : slash + 1);
    }
    if (text_is(tail[3], "espresense") && text_is(tail[2], "devices")) {
        return (Route){SENDER_ESPRESENSE, tail[0], tail[1]};
    }
    if (text_is(tail[1], "BTtoMQTT")) {
        return (Route){SENDER_GATEWAY, tail[2], tail[0]};
    }
    return (Route){has_status_level ? SENDER_STATUS : SENDER_OTHER, .anchor = tail[0]};
}

Text without_keys(Text name, Buffer *storage) {
    if (text_search(name, "irk:") == NOT_FOUND) {
        return name;
    }
    storage->size = 0;
    for (size_t at = 0; (at = text_search(name, "irk:")) != NOT_FOUND;) {
        buffer_append(storage, name.data, at + 4);
        name = text_after(name, at + 4);
        size_t digits = 0;
        while (digits < name.size && isxdigit((uint8_t)name.data[digits])) {
            digits++;
        }
        if (digits >= KEY_DIGITS / 2) {
            buffer_printf(storage, "%08x", (unsigned)(text_hash((Text){name.data, digits}) >> 32));
            name = text_after(name, digits);
        }
    }
    buffer_append_text(storage, name);
    return buffer_text(storage);
}

static bool read_rssi(const Payloads *payloads, const Route *route, json_object *record,
                      double *dbm) {
    if (!payload_rssi(payloads->values, json_object_object_get(record, "rssi"), dbm)) {
        return fail("rssi is not a number; check the sender");
    }
    // The node has subtracted a correction that other software keeps changing.
    const double adjustment = json_object_get_double(json_object_object_get(record, "rxAdj"));
    if (route->sender == SENDER_ESPRESENSE && isfinite(adjustment)) {
        *dbm += adjustment;
    }
    return true;
}

static MessageKind read_sighting(const Payloads *payloads, const Message *message,
                                 const Route *route, json_object *record) {
    const Text id = json_cell(json_member(record, "id", json_type_string));
    const Text device = id.size > 0 ? id : route->device;
    if (device.size == 0 || route->anchor.size == 0) {
        return MESSAGE_IGNORED;
    }
    char storage[MAC_DIGITS];
    Reading reading = {anchor_canonical(route->anchor, storage), NAN};
    if (!read_rssi(payloads, route, record, &reading.dbm)) {
        return MESSAGE_BAD;
    }
    if (!is_heard(reading.dbm)) {
        return MESSAGE_IGNORED;
    }
    if (!text_is_utf8(device) || !text_is_utf8(reading.anchor)) {
        failure_set("a name is not UTF-8; check the sender");
        return MESSAGE_BAD;
    }
    if (text_search(reading.anchor, "irk:") != NOT_FOUND) {
        return MESSAGE_IGNORED;
    }
    Labels labels = {0};
    label_set_text(&labels, FIELD_DEVICE, without_keys(device, &payloads->json->mended));
    if (!isnan(message->t)) {
        label_set_number(&labels, FIELD_T, message->t);
    }
    emit_packet(payloads->out, &labels, reading);
    return MESSAGE_READING;
}

static MessageKind read_array(const Payloads *payloads, const Message *message,
                              json_object *array) {
    const size_t start = payloads->out->size;
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        if (payload_fingerprint(payloads, message, json_object_array_get_idx(array, i)) ==
            MESSAGE_BAD) {
            payloads->out->size = start;
            return MESSAGE_BAD;
        }
    }
    return payloads->out->size > start ? MESSAGE_READING : MESSAGE_IGNORED;
}

MessageKind payload_message(const Payloads *payloads, const Message *message) {
    const Route route = route_of(message->topic);
    const Text text = trimmed(message->payload);
    if (message->retained || route.sender == SENDER_STATUS || text.size == 0 ||
        (route.sender == SENDER_OTHER && text.data[0] != '{' && text.data[0] != '[')) {
        return MESSAGE_IGNORED;
    }
    json_object *record = NULL;
    if (!json_read(payloads->json, text, &record)) {
        return MESSAGE_BAD;
    }
    MessageKind kind = MESSAGE_IGNORED;
    if (route.sender == SENDER_OTHER) {
        kind = text.data[0] == '[' ? read_array(payloads, message, record)
                                   : payload_fingerprint(payloads, message, record);
    }
    if (kind == MESSAGE_IGNORED && text.data[0] == '{') {
        kind = read_sighting(payloads, message, &route, record);
    }
    json_object_put(record);
    return kind;
}

MessageKind message_parse(MessageParser *parser, const Message *message, Buffer *out) {
    if (parser->json == NULL) {
        parser->json = NEW(JsonReader, 1);
    }
    JsonReader *json = parser->json;
    values_start(&json->values, &json->settings); // no message bears on the next
    const Payloads payloads = {json, &json->values, out, parser->device_level,
                               parser->trusts_own_clock};
    return payload_message(&payloads, message);
}

void message_parser_free(MessageParser *parser) {
    if (parser->json != NULL) {
        json_reader_free(parser->json);
    }
    free(parser->json);
    parser->json = NULL;
}
