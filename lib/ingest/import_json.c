// JSON records, one after another or in arrays, read one at a time.
#include "ingest/log.h"
#include "ingest/native.h"

static bool import_object(Log *log, json_object *object, Record *scratch) {
    if (is_native(object)) {
        return import_native(log->importer, object, scratch);
    }
    if (is_envelope(object)) {
        log_envelope(log, object);
        return true;
    }
    MessageKind kind = payload_fingerprint(&log->payloads, NULL, object);
    // The mac of a gateway's payload is the device, and only its topic names the anchor.
    if (kind == MESSAGE_IGNORED &&
        (json_scalar(object, "id").size == 0 || json_scalar(object, "anchor").size > 0)) {
        kind = payload_flat(&log->payloads, object);
    }
    const double unit = log->importer->values.key_unit;
    if (unit > 0 && !importer_take_scale(log->importer, unit)) {
        return false;
    }
    log->importer->count += kind == MESSAGE_READING;
    return kind == MESSAGE_READING ||
           (kind == MESSAGE_IGNORED &&
            fail("this JSON is no beacon record, FIND3 fingerprint, packet or scan; see "
                 "rssikit-formats(5), and log MQTT messages with their topics"));
}

// Moves to the next object. Returns false at the end and on failure.
static bool find_object(Source *source, bool *in_array) {
    Bookmark *cursor = &source->cursor;
    for (bool in_remark = false;; cursor->at++) {
        while (source_ahead(source, cursor).size == 0) {
            if (!source_more(source)) {
                return false;
            }
        }
        const char byte = source_ahead(source, cursor).data[0];
        cursor->line += byte == '\n';
        if (in_remark || byte == '/' || byte == '`') {
            in_remark = byte != '\n' && byte != '\r';
        } else if (byte == '{') {
            return true;
        } else if (byte == (*in_array ? ']' : '[')) {
            *in_array = !*in_array;
        } else if (byte != ',' && !is_padding(byte)) {
            source->failed = !fail("expected a JSON record, which starts with {; remove what "
                                   "stands before it");
            return false;
        }
    }
}

bool import_json(Importer *importer) {
    Source *source = importer->source;
    Log log;
    log_start(&log, importer);
    Record scratch = {0};
    bool ok = true, in_array = false;
    source->cursor.line = 1;
    while (ok && find_object(source, &in_array)) {
        const size_t first_line = source->cursor.line;
        json_object *object = NULL;
        Text text;
        ok = json_take_object(source, &text) && json_read(&log.json, text, &object) &&
             import_object(&log, object, &scratch);
        json_object_put(object);
        source->cursor.line = ok ? source->cursor.line : first_line;
    }
    record_free(&scratch);
    return log_finish(&log, ok && !source->failed &&
                                (!in_array || fail("the array is never closed, so the file is "
                                                   "cut; if it is not, add the ]")));
}
