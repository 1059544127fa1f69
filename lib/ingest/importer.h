// Recognises what a file holds (a table, JSON or a log of MQTT messages) and makes records of it.
#pragma once

#include "ingest/source.h"
#include "ingest/values.h"

// Zero it and set the settings. It serves any number of files.
typedef struct {
    ImportSettings settings;
    Buffer records;         // the caller empties it, as a rule from the source's before_read
    double metres_per_unit; // what the input states, or 0; fixed by the first record
    size_t count;           // of all records so far
    Buffer notes;           // lines for the user on what was skipped, repaired or assumed

    Source *source;
    Values values;
    Lookalikes zones;
} Importer;

bool import_source(Importer *importer, Source *source);
bool import_bytes(Importer *importer, Text bytes);
void importer_free(Importer *importer);

// For the readers of each format.
bool import_table(Importer *importer);
bool import_json(Importer *importer);
bool import_log(Importer *importer);
bool is_log_line(Text line, bool *surely);
bool importer_take_scale(Importer *importer, double metres_per_unit);
PRINTF_LIKE(2) void importer_note(Importer *importer, const char *format, ...);
