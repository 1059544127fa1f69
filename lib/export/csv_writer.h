// Records as one table. Its columns are known only at the end, so it sees every record twice.
#pragma once

#include "stream/record.h"

// Zero it and set the scale, if the stream states one.
typedef struct {
    double metres_per_unit;

    FieldSet labels, truth;
    size_t counts[RECORD_OTHER]; // of each type
    Names anchors;
    size_t feature_count;
    bool needs_type;
    size_t partial_count; // records with fields that a table cannot hold

    double *levels;
    size_t *hearings;
    float *features;
    Buffer name, guarded;
} CsvWriter;

bool csv_writer_observe(CsvWriter *writer, const Record *record);
void csv_writer_header(CsvWriter *writer, Buffer *out);
bool csv_writer_row(CsvWriter *writer, const Record *record, Buffer *out);
void csv_writer_free(CsvWriter *writer);
