#include "ingest/native.h"

#include "ingest/guard.h"
#include "stream/pack.h"

#include <math.h>

bool is_native(json_object *object) {
    return is_listed(" packet scan fix tick head end ", json_scalar(object, "type")) &&
           json_member(object, "anchors", json_type_array) == NULL;
}

static bool pack_hex(Buffer *out, Text digits) {
    msgpack_pack_bin(PACKER(out), digits.size / 2);
    for (size_t i = 0; i < digits.size; i += 2) {
        const int byte = i + 1 < digits.size ? hex_byte(digits.data + i) : -1;
        if (byte < 0) {
            return fail(BIN_KEY " does not hold pairs of lower-case hex digits; correct it");
        }
        *buffer_extend(out, 1) = (char)byte;
    }
    return true;
}

static bool pack_name(Buffer *out, Text text) {
    pack_text(out, text);
    return check_name(text);
}

static bool pack_json(Importer *importer, json_object *value, bool is_rssi);

static bool pack_features(Buffer *out, json_object *array) {
    const size_t count = json_object_array_length(array);
    msgpack_pack_bin(PACKER(out), count * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        json_object *item = json_object_array_get_idx(array, i);
        const float feature = item != NULL ? (float)json_object_get_double(item) : NAN;
        if (item != NULL && !json_object_is_type(item, json_type_double) &&
            !json_object_is_type(item, json_type_int)) {
            return fail("features holds something other than numbers; correct it");
        }
        buffer_append(out, &feature, sizeof feature);
    }
    return true;
}

static bool pack_members(Importer *importer, json_object *object, bool is_record, bool is_rssi) {
    Buffer *out = &importer->records;
    bool ok = true;
    pack_map(out, (size_t)json_object_object_length(object));
    EACH_MEMBER(entry, object) {
        const Text key = text_of(member_key(entry));
        json_object *value = member_value(entry);
        ok = ok && pack_name(out, key);
        if (is_record && text_is(key, "features") && json_object_is_type(value, json_type_array)) {
            ok = ok && pack_features(out, value);
        } else {
            ok = ok && pack_json(importer, value, is_rssi || (is_record && text_is(key, "rssi")));
        }
    }
    return ok;
}

static void pack_json_number(Importer *importer, json_object *value, bool is_rssi) {
    Buffer *out = &importer->records;
    const double number = json_object_get_double(value);
    if (is_rssi && (importer->settings.magnitudes || importer->settings.unheard != 0)) {
        const double dbm = values_dbm(&importer->values, &importer->values.tally, number);
        isnan(dbm) ? pack_nil(out) : pack_number(out, dbm);
    } else if (json_object_is_type(value, json_type_double)) {
        pack_double(out, number);
    } else if (number < 0) {
        pack_integer(out, json_object_get_int64(value));
    } else {
        msgpack_pack_uint64(PACKER(out), json_object_get_uint64(value));
    }
}

static bool pack_json(Importer *importer, json_object *value, bool is_rssi) {
    Buffer *out = &importer->records;
    bool ok = true;
    switch (json_object_get_type(value)) {
    case json_type_null:
        pack_nil(out);
        break;
    case json_type_boolean:
        pack_bool(out, json_object_get_boolean(value));
        break;
    case json_type_int:
    case json_type_double:
        pack_json_number(importer, value, is_rssi);
        break;
    case json_type_string:
        return pack_name(out, json_cell(value));
    case json_type_array:
        pack_array(out, json_object_array_length(value));
        for (size_t i = 0; ok && i < json_object_array_length(value); i++) {
            ok = pack_json(importer, json_object_array_get_idx(value, i), false);
        }
        break;
    case json_type_object:
        if (json_object_object_length(value) == 1 &&
            json_member(value, BIN_KEY, json_type_string)) {
            return pack_hex(out, json_scalar(value, BIN_KEY));
        }
        return pack_members(importer, value, false, is_rssi);
    }
    return ok;
}

bool import_native(Importer *importer, json_object *object, Record *scratch) {
    json_object *scale = json_object_object_get(object, SCALE_HEADING);
    if (scale != NULL && !importer_take_scale(importer, json_object_get_double(scale))) {
        return false;
    }
    json_object_object_del(object, SCALE_HEADING);
    if (is_listed(" head end ", json_scalar(object, "type"))) {
        return true;
    }
    Buffer *out = &importer->records;
    const size_t start = out->size;
    if (!pack_members(importer, object, true, false) ||
        record_parse(scratch, text_after(buffer_text(out), start)) != PARSED) {
        out->size = start;
        return false;
    }
    importer->count++;
    return true;
}
