#include "ingest/payload.h"

#include "base/anchor.h"
#include "stream/emit.h"

#include <math.h>

bool payload_rssi(Values *values, json_object *value, double *dbm) {
    if (json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double)) {
        *dbm = values_dbm(values, &values->tally, json_object_get_double(value));
        return true;
    }
    return values_rssi(values, json_cell(value), dbm);
}

// Keys mean what the same headings mean in a table.
static void gather(Values *values, json_object *object, Cells *cells) {
    int ranks[ROLE_COUNT] = {0};
    EACH_MEMBER(entry, object) {
        json_object *value = member_value(entry);
        if (json_object_is_type(value, json_type_object) ||
            json_object_is_type(value, json_type_array)) {
            continue;
        }
        const Meaning meaning = heading_meaning(values->settings, text_of(member_key(entry)));
        const Text text = meaning.role < ROLE_SCALE ? trimmed(json_cell(value)) : (Text){0};
        if (text.size > 0 &&
            (!is_given(cells, meaning.role) || meaning.rank < ranks[meaning.role])) {
            give(cells, meaning.role, text);
            ranks[meaning.role] = meaning.rank;
            if (meaning.role == FIELD_T) {
                values_take_time_unit(values, meaning.unit);
            } else if (meaning.role == FIELD_X && meaning.unit > 0) {
                values->key_unit = meaning.unit;
            }
        }
    }
}

static bool add_reading(const Payloads *payloads, Text anchor, json_object *rssi) {
    Reading reading = {anchor, NAN};
    return (anchor.size > 0 || fail("a reading names no anchor; give it a mac")) &&
           check_anchor_name(anchor) && payload_rssi(payloads->values, rssi, &reading.dbm) &&
           merge_add(&payloads->json->merge, reading);
}

static bool add_map(const Payloads *payloads, json_object *map) {
    if (map != NULL) {
        EACH_MEMBER(entry, map) {
            if (!add_reading(payloads, text_of(member_key(entry)), member_value(entry))) {
                return false;
            }
        }
    }
    return true;
}

static bool add_entry(const Payloads *payloads, json_object *entry) {
    json_object *rssi = NULL;
    const Text mac = trimmed(json_scalar(entry, "mac"));
    if (mac.size > 0 && payloads->values->settings->mapping_count == 0 &&
        json_object_object_get_ex(entry, "rssi", &rssi)) {
        return add_reading(payloads, mac, rssi);
    }
    if (!json_object_is_type(entry, json_type_object)) {
        return fail("an entry of anchors is not an object; write {\"mac\": ..., \"rssi\": ...}");
    }
    Cells cells = {0};
    gather(payloads->values, entry, &cells);
    bool has_key = false;
    EACH_MEMBER(member, entry) {
        const Text key = text_of(member_key(member));
        if (heading_meaning(payloads->values->settings, key).role == ROLE_RSSI) {
            rssi = member_value(member);
            has_key = true;
        }
    }
    payloads->values->bare_entries += !has_key;

    return add_reading(
        payloads, is_given(&cells, ROLE_ANCHOR) ? cells.of[ROLE_ANCHOR] : json_scalar(entry, "id"),
        rssi);
}

static bool topic_device(const Payloads *payloads, Text topic, Text *device) {
    for (int64_t level = 1; level <= payloads->device_level; level++) {
        const size_t slash = text_search(topic, "/");
        if (level == payloads->device_level) {
            topic.size = smaller(topic.size, slash);
        } else if (slash == NOT_FOUND) {
            return fail("the topic has no level %d to name the device; check --device-level",
                        (int)payloads->device_level);
        } else {
            topic = text_after(topic, slash + 1);
        }
    }
    *device = topic;
    return check_name(topic);
}

static bool read_beacon_record(const Payloads *payloads, const Message *message,
                               json_object *record, json_object *anchors, Labels *labels) {
    Cells cells = {0};
    json_object *params = json_member(record, "params", json_type_object);
    if (params != NULL) {
        gather(payloads->values, params, &cells);
    }
    if (json_object_object_length(record) > 1 + (params != NULL)) {
        gather(payloads->values, record, &cells);
    }
    bool ok = values_labels(payloads->values, &cells, labels);
    if (ok && message != NULL) {
        labels->has |= BIT(FIELD_DEVICE);
        ok = topic_device(payloads, message->topic, &labels->device);
    }
    for (size_t i = 0; ok && i < json_object_array_length(anchors); i++) {
        ok = add_entry(payloads, json_object_array_get_idx(anchors, i));
    }
    return ok;
}

static bool read_find3(const Payloads *payloads, json_object *record, json_object *sensors,
                       Labels *labels) {
    const Text device = json_scalar(record, "d"), room = json_scalar(record, "l");
    double milliseconds = 0;
    if (!values_number(payloads->values, FIELD_T, json_scalar(record, "t"), &milliseconds)) {
        return false;
    }
    if (milliseconds > 0) {
        if (!label_check_number(FIELD_T, milliseconds / 1000)) {
            return false;
        }
        label_set_number(labels, FIELD_T, milliseconds / 1000);
    }
    return (device.size == 0 || values_label(payloads->values, FIELD_DEVICE, device, labels)) &&
           (room.size == 0 || values_label(payloads->values, FIELD_ZONE, room, labels)) &&
           add_map(payloads, json_member(sensors, "wifi", json_type_object)) &&
           add_map(payloads, json_member(sensors, "bluetooth", json_type_object));
}

MessageKind payload_fingerprint(const Payloads *payloads, const Message *message,
                                json_object *record) {
    json_object *anchors = json_member(record, "anchors", json_type_array);
    json_object *sensors = json_member(record, "s", json_type_object);
    if (anchors == NULL &&
        (sensors == NULL ||
         (json_scalar(record, "d").size == 0 && !json_object_object_get_ex(sensors, "wifi", NULL) &&
          !json_object_object_get_ex(sensors, "bluetooth", NULL)))) {
        return MESSAGE_IGNORED;
    }
    Labels labels = {0};
    merge_clear(&payloads->json->merge);
    if (anchors != NULL ? !read_beacon_record(payloads, message, record, anchors, &labels)
                        : !read_find3(payloads, record, sensors, &labels)) {
        return MESSAGE_BAD;
    }
    if (message != NULL && !isnan(message->t) &&
        (payloads->trusts_own_clock || !has_label(&labels, FIELD_T))) {
        label_set_number(&labels, FIELD_T, message->t);
    }
    merge_emit(&payloads->json->merge, payloads->out, &labels);
    return MESSAGE_READING;
}

MessageKind payload_flat(const Payloads *payloads, json_object *record) {
    json_object *map = json_member(record, "rssi", json_type_object);
    Cells cells = {0};
    Labels labels;
    gather(payloads->values, record, &cells);
    const bool is_packet =
        is_given(&cells, ROLE_ANCHOR) &&
        (is_given(&cells, ROLE_RSSI) || json_object_object_get_ex(record, "rssi", NULL));
    if (map == NULL && !is_packet) {
        return MESSAGE_IGNORED;
    }
    merge_clear(&payloads->json->merge);
    if (!values_labels(payloads->values, &cells, &labels) || !add_map(payloads, map)) {
        return MESSAGE_BAD;
    }
    if (map != NULL) {
        merge_emit(&payloads->json->merge, payloads->out, &labels);
        return MESSAGE_READING;
    }
    char storage[MAC_DIGITS];
    Reading reading = {anchor_canonical(cells.of[ROLE_ANCHOR], storage), NAN};
    if (!check_anchor_name(reading.anchor) ||
        !values_rssi(payloads->values, cells.of[ROLE_RSSI], &reading.dbm)) {
        return MESSAGE_BAD;
    }
    emit_packet(payloads->out, &labels, reading);
    return MESSAGE_READING;
}
