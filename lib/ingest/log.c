#include "ingest/log.h"

#include "ingest/times.h"

#include <math.h>

void log_start(Log *log, Importer *importer) {
    *log = (Log){.importer = importer};
    log->payloads = (Payloads){&log->json, &importer->values, &importer->records,
                               .device_level = importer->settings.device_level};
}

static void count(Log *log, MessageKind kind) {
    log->read += kind == MESSAGE_READING;
    log->importer->count += kind == MESSAGE_READING;
    log->ignored += kind == MESSAGE_IGNORED;
    if (kind == MESSAGE_BAD && log->bad++ == 0) {
        failure_add_place("line %zu", log->importer->source->cursor.line);
        log->first_fault = text_copy(text_of(failure_message()));
    }
}

bool log_finish(Log *log, bool ok) {
    Importer *importer = log->importer;
    if (ok && log->read == 0 && log->bad > 0) {
        importer->source->cursor.line = 0;
        ok = fail("no message could be read; %s", log->first_fault);
    }
    if (log->ignored > 0) {
        importer_note(importer, "messages that are retained or hold no reading: %zu", log->ignored);
    }
    if (log->bad > 0) {
        importer_note(importer, "bad messages skipped: %zu, first on %s", log->bad,
                      log->first_fault);
    }
    free(log->first_fault);
    json_reader_free(&log->json);
    return ok;
}

bool is_envelope(json_object *record) {
    return json_member(record, "topic", json_type_string) != NULL &&
           (json_object_object_get_ex(record, "payload", NULL) ||
            json_object_object_get_ex(record, "payloadlen", NULL));
}

void log_envelope(Log *log, json_object *envelope) {
    json_object *payload = json_object_object_get(envelope, "payload");
    Message message = {json_scalar(envelope, "topic"),
                       text_of(payload != NULL ? json_object_get_string(payload) : ""), NAN,
                       json_object_get_boolean(json_object_object_get(envelope, "retain"))};
    const Text stamp = json_scalar(envelope, "tst");
    count(log, stamp.size == 0 || time_parse(stamp, &message.t)
                   ? payload_message(&log->payloads, &message)
                   : MESSAGE_BAD);
}

// [TIME] TOPIC PAYLOAD. A topic may have spaces, so a JSON payload is found by its bracket.
static Message split_line(Text line) {
    Message message = {.t = NAN};
    const size_t space = text_search(line, " ");
    if (space != NOT_FOUND && space >= strlen("1000000000") && is_digit(line.data[0]) &&
        !starts_with(text_after(line, space), " {")) {
        if (time_parse((Text){line.data, space}, &message.t)) {
            line = text_after(line, space + 1);
        } else {
            message.t = NAN;
        }
    }
    size_t end = smaller(text_search(line, " {"), text_search(line, " [{"));
    end = smaller(end != NOT_FOUND ? end : text_search(line, " "), line.size);
    message.topic = (Text){line.data, end};
    message.payload = trimmed(text_after(line, end));
    if (text_is(message.payload, "(null)")) {
        message.payload.size = 0;
    }
    return message;
}

bool is_log_line(Text line, bool *surely) {
    if (starts_with(line, "{")) {
        return *surely = starts_with(line, "{\"tst\":");
    }
    const Message message = split_line(line);
    for (size_t i = 0; i < message.topic.size; i++) {
        if (strchr(",;\t|\"[", message.topic.data[i]) != NULL) {
            return false;
        }
    }
    *surely = starts_with(message.payload, "{") || starts_with(message.payload, "[{");
    return *surely || text_search(message.topic, "/") != NOT_FOUND ||
           (!isnan(message.t) && message.payload.size > 0);
}

static void read_envelope_line(Log *log, Text line) {
    json_object *record = NULL;
    if (json_read(&log->json, line, &record) &&
        (is_envelope(record) || fail("a message without a topic; log with -v or -F %%j"))) {
        log_envelope(log, record);
    } else {
        count(log, MESSAGE_BAD);
    }
    json_object_put(record);
}

// A pretty-printed payload goes on over indented lines, up to its closing brace.
static void gather_payload(Source *source, Message *message, Buffer *storage) {
    const size_t topic_size = message->topic.size;
    storage->size = 0;
    buffer_append_text(storage, message->topic);
    buffer_append_text(storage, message->payload);
    Text line = {0};
    for (Bookmark ahead = source->cursor;
         !starts_with(line, "}") && storage->size <= RECORD_SIZE_LIMIT &&
         source_line(source, &ahead, &line) && (line.size == 0 || strchr(" \t\"}", line.data[0]));
         source->cursor = ahead) {
        buffer_append_text(storage, line);
    }
    message->topic = (Text){storage->data, topic_size};
    message->payload = text_after(buffer_text(storage), topic_size);
}

bool import_log(Importer *importer) {
    Source *source = importer->source;
    Log log;
    log_start(&log, importer);
    Buffer storage = {0};
    for (Text line; source_line(source, &source->cursor, &line);) {
        line = trimmed(line);
        if (starts_with(line, "{")) {
            read_envelope_line(&log, line);
        } else if (line.size > 0) {
            Message message = split_line(line);
            if (text_is(message.payload, "{")) {
                gather_payload(source, &message, &storage);
            }
            count(&log, payload_message(&log.payloads, &message));
        }
    }
    buffer_free(&storage);
    return log_finish(&log, !source->failed);
}
