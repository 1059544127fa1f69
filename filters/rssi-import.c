#include "cli/signals.h"
#include "cli/stage.h"
#include "ingest/importer.h"

#include <math.h>

typedef struct {
    Stage stage;
    Importer importer;
    bool has_head;
} Import;

// The head waits for the first record, since the input may state its own scale.
static bool write_records(void *context, bool would_block) {
    Import *import = context;
    Stage *stage = &import->stage;
    Importer *importer = &import->importer;
    if (!import->has_head && importer->records.size > 0) {
        import->has_head = true;
        const double stated = importer->metres_per_unit;
        stage->reader.head.metres_per_unit =
            stated > 0 && stated != 1 ? stated : importer->settings.metres_per_unit;
        if (!stage_write_head(stage, NULL)) {
            return false;
        }
    }
    buffer_append_text(stage->out, buffer_text(&importer->records));
    importer->records.size = 0;
    return would_block ? output_flush(&stage->output) : output_commit(&stage->output);
}

static bool import_file(Import *import, const char *path) {
    Source source = {.before_read = write_records,
                     .context = import,
                     .reads_pipe = &import->stage.reader.reads_pipe};
    const bool ok = source_open(&source, path) && import_source(&import->importer, &source);
    source_free(&source);
    return ok && write_records(import, false);
}

static Mapping parse_mapping(const char *word) {
    const size_t size = strcspn(word, "=");
    const int role = role_named((Text){word, size});
    if (role < 0 || word[size] == '\0') {
        usage_error("--column takes FIELD=HEADING, where FIELD is t, device, power, series, point, "
                    "x, y, z, floor, zone, anchor, rssi, longitude, latitude or date");
    }
    return (Mapping){word + size + 1, role};
}

static Mapping *make_mappings(Words columns, Words anchors, Words ignored) {
    Mapping *mappings = NEW(Mapping, columns.count + anchors.count + ignored.count);
    Mapping *next = mappings;
    for (size_t i = 0; i < columns.count; i++) {
        *next++ = parse_mapping(columns.items[i]);
    }
    for (size_t i = 0; i < ignored.count; i++) {
        *next++ = (Mapping){ignored.items[i], ROLE_IGNORED};
    }
    for (size_t i = 0; i < anchors.count; i++) {
        *next++ = (Mapping){anchors.items[i], ROLE_SIGNAL};
    }
    return mappings;
}

static void print_notes(Text notes) {
    for (size_t end = 0; (end = text_search(notes, "\n")) != NOT_FOUND;
         notes = text_after(notes, end + 1)) {
        note("%.*s", (int)end, notes.data);
    }
}

int main(int argc, char **argv) {
    static const char *const marks[] = {"auto", "point", "comma", NULL};
    static const char *const times[] = {"auto",         "seconds",     "milliseconds",
                                        "microseconds", "nanoseconds", "days",
                                        "day-first",    "month-first", NULL};
    Import import = {0};
    ImportSettings *settings = &import.importer.settings;
    Words columns = {0}, anchors = {0}, ignored = {0};
    double unheard = NAN, scale = NAN;
    const Option options[] = {
        {"column", "FIELD=HEADING", "take FIELD from that column", .words = &columns},
        {"ignore", "HEADING", "leave that column out; * and ? match", .words = &ignored},
        {"anchor", "HEADING", "that column is an anchor's RSSI; * and ? match", .words = &anchors},
        {"unheard", "RSSI", "one more value that means not heard, such as -110", .number = &unheard,
         .lowest = -1e9, .highest = 1e9},
        {"magnitudes", NULL, "read 60 as -60 dBm", .flag = &settings->magnitudes},
        METRES_PER_UNIT_OPTION(&scale),
        {"decimal", NULL, "the decimal mark", .choice = &settings->decimal, .choices = marks},
        {"time", NULL, "how times are written", .choice = &settings->time, .choices = times},
        {"utm-zone", "N", "project degrees in this zone", .integer = &settings->utm_zone,
         .lowest = 1, .highest = 60},
        {"device-level", "N", "the topic level that names a beacon record's device (default: all)",
         .integer = &settings->device_level, .lowest = 1, .highest = 1000},
        {0},
    };
    const Command command = {"rssi-import", "[FILE]...",
                             "Turn tables, JSON records and MQTT logs into a stream.",
                             .options = options};
    Stage *stage = &import.stage;
    stage_start(stage, &command, argc, argv);
    Mapping *mappings = make_mappings(columns, anchors, ignored);
    settings->mappings = mappings;
    settings->mapping_count = columns.count + anchors.count + ignored.count;
    settings->unheard = isnan(unheard) ? 0 : unheard;
    settings->metres_per_unit = isnan(scale) ? 0 : scale;

    const Arguments *arguments = &stage->arguments;
    bool ok = stage_open_output(stage, WRITES_STREAM);
    for (size_t i = 0; ok && i < larger(arguments->operand_count, 1); i++) {
        ok = import_file(&import, arguments->operand_count > 0 ? arguments->operands[i] : "-");
    }
    if (ok) {
        print_notes(buffer_text(&import.importer.notes));
    }
    importer_free(&import.importer);
    free(mappings);
    return stage_finish(stage, ok);
}
