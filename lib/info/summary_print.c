#include "eval/table.h"
#include "info/listing.h"
#include "info/summary.h"

#include <time.h>

enum { NAMES_SHOWN = 8, STEPS_SHOWN = 32, ROWS_SHOWN = 40 };

static json_object *at(json_object *root, const char *key) {
    return json_object_object_get(root, key);
}

static void add_line(Table *table, const char *title, Buffer *value) {
    if (value->size > 0) {
        table_text(table, text_of(title));
        table_text(table, buffer_text(value));
        table_end_row(table);
    }
    buffer_free(value);
}

// Entries are names, or objects with a name and a count.
static void add_names(Table *table, const char *title, json_object *list, const char *between,
                      size_t most) {
    Buffer value = {0};
    for (size_t i = 0; i < smaller(json_length(list), most); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        const bool counted = json_object_is_type(entry, json_type_object);
        const Text name = json_text(counted ? at(entry, "name") : entry);
        buffer_printf(&value, "%s%.*s", i > 0 ? between : "", SHOWN(name));
        if (counted) {
            buffer_printf(&value, " (%s)", json_object_get_string(at(entry, "count")));
        }
    }
    if (json_length(list) > most) {
        buffer_printf(&value, ", ... %zu in all", json_length(list));
    }
    add_line(table, title, &value);
}

static void add_number(Table *table, const char *title, json_object *number, double usual) {
    Buffer value = {0};
    if (number != NULL && json_object_get_double(number) != usual) {
        buffer_printf(&value, "%.10g", json_object_get_double(number));
    }
    add_line(table, title, &value);
}

static void add_range(Table *table, const char *key, json_object *range) {
    if (range == NULL) {
        return;
    }
    const double lowest = json_object_get_double(json_object_array_get_idx(range, 0));
    const double highest = json_object_get_double(json_object_array_get_idx(range, 1));
    Buffer value = {0};
    buffer_printf(&value, "%.13g to %.13g", lowest, highest);
    struct tm start;
    char date[64];
    if (key[0] == 't' && gmtime_r(&(time_t){(time_t)lowest}, &start) != NULL &&
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S UTC", &start) > 0) {
        buffer_printf(&value, " (%.0f s from %s)", highest - lowest, date);
    }
    add_line(table, key, &value);
}

static void add_stream(Table *table, json_object *root) {
    static const char *const ranges[] = {"t", "x", "y", "z"};
    static const char *const lists[] = {"device", "power", "series", "point",
                                        "floor",  "zone",  "status"};
    add_names(table, "records", at(root, "records"), ", ", NAMES_SHOWN);
    add_number(table, "silent scans", at(root, "silent_scans"), 0);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        add_range(table, ranges[i], at(root, ranges[i]));
    }
    add_number(table, "positions", at(root, "positions"), 0);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        add_names(table, lists[i], at(root, lists[i]), ", ", NAMES_SHOWN);
    }
    add_number(table, "features", at(root, "features"), 0);
    add_number(table, "image rows", at(at(root, "image"), "rows"), 0);
    add_number(table, "image columns", at(at(root, "image"), "columns"), 0);
    add_number(table, "image channels", at(at(root, "image"), "channels"), 0);
}

void summary_print(json_object *summary, Buffer *out) {
    static const ListingColumn anchors[] = {{"name", "anchor"},
                                            {"count", "heard", "%.0f"},
                                            {"weakest", "weakest dBm", "%.1f"},
                                            {"mean", "mean", "%.1f"},
                                            {"strongest", "strongest", "%.1f"},
                                            {0}};
    static const ListingColumn members[] = {
        {"kind", "member"},
        {"weight", "weight", "%.2f"},
        {"area_weight", "for areas", "%.2f"},
        {"parameters", "parameters", "%.0f"},
        {"estimated_anchors", "anchors with estimated places", "%.0f"},
        {0}};
    static const ListingColumn expected[] = {{"method", "on held-out data"},
                                             {"mean", "mean error", "%.2f m"},
                                             {"hit_rate", "right area", "%.1f %%", 100},
                                             {0}};
    Table table = {.left_columns = 2};
    table_text(&table, text_of("kind"));
    table_text(&table, json_text(at(summary, "kind")));
    table_end_row(&table);
    add_names(&table, "steps", at(summary, "steps"), " | ", STEPS_SHOWN);
    add_number(&table, "metres per unit", at(summary, "metres_per_unit"), 1);
    add_stream(&table, summary);
    if (at(summary, "members") != NULL) {
        add_names(&table, "anchors", at(summary, "fitted_anchors"), ", ", ROWS_SHOWN);
        add_number(&table, "parameters", at(summary, "parameters"), 0);
    }
    if (json_object_get_boolean(at(summary, "custom_stage"))) {
        table_text(&table, text_of("input"));
        table_text(&table, text_of("made by a custom stage, which must also run before locate"));
        table_end_row(&table);
    }
    table_finish(&table, out);
    listing_print(at(summary, "anchors"), anchors, ROWS_SHOWN, out);
    listing_print(at(summary, "members"), members, ROWS_SHOWN, out);
    listing_print(at(summary, "expected"), expected, ROWS_SHOWN, out);
}
