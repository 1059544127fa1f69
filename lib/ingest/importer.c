#include "ingest/importer.h"

#include <stdarg.h>
#include <stdio.h>

enum { NOTE_SIZE = 900, SNIFFED_LINES = 1000 };

void importer_note(Importer *importer, const char *format, ...) {
    char line[NOTE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const size_t start = importer->notes.size;
    buffer_printf(&importer->notes, "%s: %s\n", importer->source->name, line);
    text_make_printable(importer->notes.data + start, importer->notes.size - start - 1);
}

bool importer_take_scale(Importer *importer, double metres_per_unit) {
    if (!(metres_per_unit >= 1e-9 && metres_per_unit <= 1e9)) {
        return fail(SCALE_HEADING " is not a length; correct it");
    }
    importer->values.has_scale = true;
    if (importer->count == 0 && importer->metres_per_unit == 0) {
        importer->metres_per_unit = importer->settings.metres_per_unit > 0
                                        ? importer->settings.metres_per_unit
                                        : metres_per_unit;
    }
    const double current = importer->metres_per_unit > 0 ? importer->metres_per_unit
                           : importer->settings.metres_per_unit > 0
                               ? importer->settings.metres_per_unit
                               : 1;
    return metres_per_unit == current ||
           fail("its unit is %g m, but --metres-per-unit or earlier input says %g m; use one unit",
                metres_per_unit, current);
}

static bool check_is_text(Text line) {
    if (starts_with(line, "PK\3\4") || starts_with(line, "\xD0\xCF\x11")) {
        return fail("a workbook or an archive; save the sheet as CSV, or unpack it");
    }
    if (starts_with(line, "\x1F\x8B")) {
        return fail("compressed; pipe it through zcat");
    }
    const uint8_t lead = (uint8_t)line.data[0];
    if (((lead & 0xF0) == 0x80 || lead == 0xDE) && text_search(line, "\xA4type") != NOT_FOUND) {
        return fail("already a stream; give it to the next stage without rssi-import");
    }
    return line.size < 2 || (line.data[0] != '\0' && line.data[1] != '\0') ||
           fail("not UTF-8 text; save it as UTF-8, or convert it with iconv");
}

static bool opens_json(Text line) {
    if (starts_with(line, "[")) { // and not a title in brackets
        line = trimmed(text_after(line, 1));
        return line.size == 0 || line.data[0] == '{' || line.data[0] == ']';
    }
    return starts_with(line, "{");
}

// JSON is told by its first byte, since an array may be one line of any length.
static bool starts_as_json(Source *source, const Bookmark *cursor) {
    for (;;) {
        const Text ahead = source_ahead(source, cursor);
        const Text start = trimmed((Text){ahead.data, smaller(ahead.size, NOTE_SIZE)});
        if (start.size > 1 && start.data[0] == '[') {
            return opens_json(start);
        }
        if ((start.size > 0 && start.data[0] != '[') || ahead.size >= NOTE_SIZE ||
            !source_more(source)) {
            return false;
        }
    }
}

static bool import_any(Importer *importer) {
    Source *source = importer->source;
    Bookmark cursor = source->cursor;
    if (starts_as_json(source, &cursor)) {
        return import_json(importer);
    }
    size_t topics = 0;
    bool has_text = false, surely_log = false;
    for (Text line; !surely_log && topics < SNIFFED_LINES && source_line(source, &cursor, &line);) {
        if (!has_text && line.size > 0 && !check_is_text(line)) {
            return false;
        }
        line = trimmed(line);
        if (line.size == 0 || starts_with(line, "//") || starts_with(line, "```")) {
            continue;
        }
        has_text = true;
        if (is_log_line(line, &surely_log)) {
            topics++;
        } else {
            return opens_json(line) ? import_json(importer) : import_table(importer);
        }
    }
    return !source->failed &&
           (has_text ? import_log(importer) : fail("empty; check the program that wrote it"));
}

static void note_repairs(Importer *importer) {
    const Values *values = &importer->values;
    if (values->tally.positive > 0) {
        importer_note(importer, "positive readings taken as not heard: %zu",
                      values->tally.positive);
    }
    if (importer->zones.found) {
        importer_note(importer,
                      "'%.*s' and '%.*s' are kept as two zones; if they are one, spell it one way",
                      SHOWN(importer->zones.pair[0]), SHOWN(importer->zones.pair[1]));
        lookalikes_free(&importer->zones);
    }
    if (values->in_degrees) {
        importer_note(importer, "projected degrees to metres in UTM zone %d%c", values->utm_zone,
                      values->southern ? 'S' : 'N');
    }
}

bool import_source(Importer *importer, Source *source) {
    const int earlier_zone = importer->values.in_degrees ? importer->values.utm_zone : 0;
    const size_t earlier_count = importer->count;
    importer->source = source;
    values_start(&importer->values, &importer->settings);
    importer->values.zones = &importer->zones;
    if (earlier_zone != 0) {
        importer->values.utm_zone = earlier_zone;
    }
    if (!import_any(importer)) {
        return source_fail_here(source);
    }
    note_repairs(importer);
    const Values *values = &importer->values;
    const bool in_metres = values->in_degrees || (values->x.count > 0 && !values->has_scale);
    const bool ok =
        values_check(values) &&
        (importer->count > earlier_count ||
         fail("holds no readings; see rssikit-formats(5) for what can be imported")) &&
        (!in_metres || importer_take_scale(importer, values->key_unit > 0 ? values->key_unit : 1));
    return ok || fail_at("%s", source->name);
}

bool import_bytes(Importer *importer, Text bytes) {
    Source source = {0};
    const bool ok = source_open_memory(&source, bytes) && import_source(importer, &source);
    importer->source = NULL;
    source_free(&source);
    return ok;
}

void importer_free(Importer *importer) {
    buffer_free(&importer->records);
    buffer_free(&importer->notes);
    lookalikes_free(&importer->zones);
}
