// Messages that mosquitto_sub has logged. As in a live capture, a bad one is counted and skipped.
#pragma once

#include "ingest/importer.h"
#include "ingest/payload.h"

typedef struct {
    Importer *importer;
    JsonReader json;
    Payloads payloads;
    size_t read, ignored, bad;
    char *first_fault;
} Log;

void log_start(Log *log, Importer *importer);
bool is_envelope(json_object *record); // as -F %j and -F %J print
void log_envelope(Log *log, json_object *envelope);
bool log_finish(Log *log, bool ok); // reports, frees, and returns the outcome
