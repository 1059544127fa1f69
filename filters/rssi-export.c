#include "cli/stage.h"
#include "export/csv_writer.h"
#include "export/json_line.h"
#include "stream/record_kind.h"
#include "stream/spool.h"

typedef struct {
    CsvWriter writer;
    Spool spool;
} Csv;

static bool write_line(Stage *stage, const Record *record, void *context) {
    (void)context;
    return !is_reading_or_fix(record) ||
           json_line_append(stage->out, record, stage->reader.head.metres_per_unit);
}

static bool hold_row(Stage *stage, const Record *record, void *context) {
    (void)stage;
    Csv *csv = context;
    if (!is_reading_or_fix(record)) {
        return true;
    }
    spool_add(&csv->spool, record);
    return csv_writer_observe(&csv->writer, record);
}

static bool write_table(Stage *stage) {
    Csv csv = {.writer.metres_per_unit = stage->reader.head.metres_per_unit};
    bool ok = stage_each(stage, hold_row, &csv);
    if (ok) {
        csv_writer_header(&csv.writer, stage->out);
    }
    for (const Record *record = NULL; ok && spool_next(&csv.spool, &record);) {
        ok = csv_writer_row(&csv.writer, record, stage->out) && output_commit(&stage->output);
    }
    if (ok && csv.writer.partial_count > 0) {
        note("records with an image, a belief or other fields that only --jsonl keeps: %zu",
             csv.writer.partial_count);
    }
    csv_writer_free(&csv.writer);
    spool_free(&csv.spool);
    return ok;
}

int main(int argc, char **argv) {
    bool jsonl = false, csv = false;
    const Option options[] = {
        {"jsonl", NULL, "write JSON lines as the records arrive (the default)", .flag = &jsonl},
        {"csv", NULL, "write one table when the input ends", .flag = &csv},
        {0},
    };
    const Command command = {"rssi-export", "[FILE]...",
                             "Write packets, scans and fixes as text, one to a line.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (jsonl && csv) {
        usage_error("give --jsonl or --csv, not both");
    }
    bool ok = stage_open_output(&stage, WRITES_TEXT) && stage_open_input(&stage);
    ok = ok && (csv ? write_table(&stage) : stage_each(&stage, write_line, NULL));
    return stage_finish(&stage, ok);
}
