#include "cli/fitting.h"
#include "math/statistics.h"
#include "steps/image_fit.h"
#include "steps/image_png.h"
#include "steps/imager.h"

#include <math.h>

enum { USUAL_WHITE = -20 };

typedef struct {
    Stage stage;
    Imager *imager;
    ImageLayout layout;
    Spool survey;
    const char *png_folder;
    size_t image_count;
} Run;

static void add_power(ImageLayout *layout, double power) {
    for (size_t i = 0; i < layout->power_count; i++) {
        if (layout->powers[i] == power) {
            return;
        }
    }
    if (layout->power_count == POWER_LIMIT) {
        usage_error("an image holds at most %d powers", POWER_LIMIT);
    }
    layout->powers[layout->power_count++] = power;
    sort_doubles(layout->powers, layout->power_count);
}

static void parse_powers(ImageLayout *layout, const char *list) {
    char *end;
    for (const char *at = list;; at = end + 1) {
        const double power = strtod(at, &end);
        if (end == at || !isfinite(power) || (*end != ',' && *end != '\0')) {
            usage_error("--power takes numbers separated by commas, not '%s'", list);
        }
        add_power(layout, power);
        if (*end == '\0') {
            return;
        }
    }
}

static bool write_image(void *context, const Record *image) {
    Run *run = context;
    return (run->png_folder == NULL ||
            image_save_png(&image->image, run->png_folder, ++run->image_count)) &&
           stage_pass(&run->stage, image) && output_commit(&run->stage.output);
}

static bool draw(Stage *stage, const Record *record, void *context) {
    Run *run = context;
    return imager_add(run->imager, record, (RecordSink){write_image, run}) &&
           (record->type == RECORD_SCAN || stage_pass(stage, record));
}

static bool hold(Stage *stage, const Record *record, void *context) {
    (void)stage;
    if (record->type == RECORD_SCAN && record_has(record, FIELD_IMAGE)) {
        return fail("this scan is an image already; run rssi2img once");
    }
    Run *run = context;
    spool_add(&run->survey, record);
    return record->type == RECORD_SCAN ? image_layout_observe(&run->layout, record)
                                       : record_expect(record, RECORD_SCAN);
}

static bool fit(Run *run, Buffer *fitted) {
    if (!stage_each(&run->stage, hold, run) || !image_layout_fit(&run->layout, &run->survey)) {
        return false;
    }
    image_layout_pack(fitted, &run->layout);
    return true;
}

static bool apply(Run *run, const Buffer *fitted) {
    Document step = {0};
    bool ok = document_parse(&step, buffer_text(fitted)) && imager_load(&run->imager, &step.root) &&
              stage_write_head(&run->stage, fitted);
    for (const Record *record; ok && spool_next(&run->survey, &record);) {
        ok = draw(&run->stage, record, run);
    }
    document_free(&step);
    return ok && stage_each(&run->stage, draw, run) &&
           imager_finish(run->imager, (RecordSink){write_image, run});
}

int main(int argc, char **argv) {
    Run run = {.layout.white_dbm = USUAL_WHITE};
    ImageLayout *layout = &run.layout;
    Words powers = {0};
    int64_t readings = 0;
    const char *from = NULL;
    const Option options[] = {
        {"power", "LEVELS", "use only these powers, up to three, such as 0,4", .words = &powers},
        {"readings", "N", "rows in an image (default: the length of a series, or 12)",
         .integer = &readings, .lowest = 1, .highest = IMAGE_ROW_LIMIT},
        {"white", "DBM", "the strength drawn as white", .number = &layout->white_dbm,
         .lowest = -100},
        {"gap", "SECONDS", "silence that ends a live image (default: 30, more for slow scans)",
         .number = &layout->gap, .lowest = 1e-3, .highest = 1e9},
        {"png", "DIR", "also save each image in DIR", .text = &run.png_folder, .unrecorded = true},
        FROM_OPTION(&from),
        {0},
    };
    const Command command = {"rssi2img", "[FILE]...",
                             "Group scans into images of readings by anchors, a colour per power.",
                             .options = options};
    stage_start(&run.stage, &command, argc, argv);
    layout->rows = (size_t)readings;
    for (size_t i = 0; i < powers.count; i++) {
        parse_powers(layout, powers.items[i]);
    }
    if (from != NULL &&
        (powers.count > 0 || readings > 0 || layout->white_dbm != USUAL_WHITE || layout->gap > 0)) {
        usage_error("--from takes the powers, readings, white and gap from the model");
    }
    Buffer fitted = {0};
    const bool ok =
        stage_open_filter(&run.stage) &&
        (from != NULL ? stage_saved_step(&run.stage, from, &fitted) : fit(&run, &fitted)) &&
        apply(&run, &fitted);
    buffer_free(&fitted);
    image_layout_free(layout);
    imager_free(run.imager);
    spool_free(&run.survey);
    return stage_finish(&run.stage, ok);
}
