#include "cli/stage.h"
#include "eval/json.h"
#include "info/health.h"
#include "info/summary.h"

#include <sys/stat.h>

static const char *const listable[] = {"anchor", "device", "power", "series",
                                       "point",  "floor",  "zone",  NULL};

static bool summarise(Stage *stage, const Record *record, void *summary) {
    (void)stage;
    return summary_add(summary, record);
}

static bool examine(Stage *stage, const Record *record, void *health) {
    (void)stage;
    return health_add(health, record);
}

static void write_report(json_object *report, void (*print)(json_object *, Buffer *), Buffer *out) {
    if (print == NULL) {
        json_finish(report, out);
    } else {
        print(report, out);
        json_object_put(report);
    }
}

static void list_values(const Census *census, Buffer *out) {
    size_t *order = census_order(census);
    for (size_t i = 0; i < census->values.count; i++) {
        const Text value = census->values.items[order[i]];
        buffer_printf(out, "%zu\t", census->tallies[order[i]].count);
        buffer_append_text(out, value);
        text_make_printable(out->data + out->size - value.size, value.size);
        buffer_append(out, "\n", 1);
    }
    free(order);
}

// A model's checksum covers its bytes as a file, which the stream's reader does not keep.
static bool check_model(const Stage *stage) {
    ModelFile file = {0};
    const Arguments *arguments = &stage->arguments;
    struct stat status;
    const bool ok = arguments->operand_count != 1 || stat(arguments->operands[0], &status) != 0 ||
                    !S_ISREG(status.st_mode) || model_file_read(&file, arguments->operands[0]);
    model_file_free(&file);
    return ok;
}

static bool describe(Stage *stage, int listed, bool json) {
    Summary summary = {0};
    const bool ok =
        stage_each(stage, summarise, &summary) && (summary.members == NULL || check_model(stage));
    if (ok && listed >= 0) {
        list_values(listed == 0 ? &summary.anchors
                                : &summary.labels[field_named(text_of(listable[listed]))],
                    stage->out);
    } else if (ok) {
        write_report(summary_to_json(&summary, &stage->reader.head), json ? NULL : summary_print,
                     stage->out);
    }
    summary_free(&summary);
    return ok;
}

static bool compare(Stage *stage, const char *model, bool json) {
    Health health = {0};
    json_object *report = NULL;
    const bool ok = health_start(&health, model) && stage_each(stage, examine, &health) &&
                    health_to_json(&health, &report);
    if (ok) {
        write_report(report, json ? NULL : health_print, stage->out);
    }
    health_free(&health);
    return ok;
}

int main(int argc, char **argv) {
    bool json = false;
    int listed = -1;
    const char *model = NULL;
    const Option options[] = {
        {"json", NULL, "write one line of JSON instead of a table", .flag = &json},
        {"list", NULL, "write only the count and name of each value, for scripts",
         .choice = &listed, .choices = listable},
        {"against", "MODEL", "name the anchors that have died, moved or shifted since its survey",
         .text = &model},
        {0},
    };
    const Command command = {"rssi-info", "[FILE]...", "Describe a stream or a model.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (listed >= 0 && (json || model != NULL)) {
        usage_error("--list goes with neither --json nor --against");
    }
    const bool ok = stage_open_output(&stage, WRITES_TEXT) && stage_open_input(&stage) &&
                    (model != NULL ? compare(&stage, model, json) : describe(&stage, listed, json));
    return stage_finish(&stage, ok);
}
