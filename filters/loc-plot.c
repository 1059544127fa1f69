#include "plot/pictures.h"

#include <strings.h>

static const struct {
    const char *name, *title;
    Picture *draw;
    bool is_map;
} pictures[] = {
    {"fixes", "Answers and their errors", draw_fixes, true},
    {"tracks", "Tracks", draw_tracks, true},
    {"error-map", "Where the error is high", draw_error_map, true},
    {"coverage", "Coverage of the survey", draw_coverage, true},
    {"signal", "Signal of each anchor", draw_signal, true},
    {"zones", "Zones", draw_zones, true},
    {"images", "RSSI images", draw_images, false},
    {"sorted", "Sorted errors", draw_sorted_errors, false},
    {"cdf", "Distribution of the error", draw_error_cdf, false},
    {"confusion", "Confusion matrix", draw_confusion, false},
    {"loss", "Loss during training", draw_loss, false},
    {"accuracy", "Accuracy during training", draw_accuracy, false},
    {"rate", "Learning-rate test", draw_rate_test, false},
    {"k", "Choice of the number of zones", draw_k, false},
};

static Request request = {.floor = ANY_FLOOR, .label = -1};
static struct {
    const char *plan, *anchors, *title;
    Words matches;
    int format;
    int64_t width;
    double zoom;
} settings = {.format = -1, .width = 800, .zoom = 2};

static const Option options[] = {
    {"plan", "FILE", "floorplan, as PNG, to draw a map on", .text = &settings.plan},
    {"match", "X,Y=COLUMN,ROW", "a place and its pixel on the plan; give three, or 'pixels'",
     .words = &settings.matches},
    {"floor", "N", "the floor to draw", .integer = &request.floor, .lowest = -1e9, .highest = 1e9},
    {"anchors", "FILE", "mark the anchors at the positions in this CSV", .text = &settings.anchors},
    {"anchor", "NAME", "for signal: an anchor to show (default: six of the loudest)",
     .words = &request.chosen_anchors},
    {"label", NULL, "for confusion: what to compare", .choice = &request.label,
     .choices = (const char *const[]){"zone", "point", "floor", NULL}},
    NAME_OPTION(&request.names),
    {"title", "TEXT", "replaces the title", .text = &settings.title},
    {"format", NULL, "default: svg if -o ends in .svg, else png", .choice = &settings.format,
     .choices = (const char *const[]){"png", "svg", NULL}},
    {"width", "PIXELS", "width to aim for", .integer = &settings.width, .lowest = 320,
     .highest = 3000},
    {"zoom", "FACTOR", "enlarges a PNG, lettering and all", .number = &settings.zoom, .lowest = 0.5,
     .highest = 4},
    {0},
};

static const Command command = {
    .name = "loc-plot",
    .operands = "PICTURE [FILE]...",
    .required_operands = 1,
    .summary = "Draw a picture as PNG or SVG. PICTURE is one of:\n"
               "  from fixes    fixes, tracks, error-map, zones, sorted, cdf, confusion\n"
               "  from scans    coverage, signal, zones, images\n"
               "  from a model  loss, accuracy, rate, k",
    .options = options,
};

static size_t picture_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        if (strcmp(pictures[i].name, name) == 0) {
            return i;
        }
    }
    usage_error("there is no picture called '%s'", name);
}

static Format choose_format(const char *path) {
    const char *ending = path == NULL ? NULL : strrchr(basename(path), '.');
    if (settings.format >= 0 || ending == NULL) {
        return settings.format == FORMAT_SVG ? FORMAT_SVG : FORMAT_PNG;
    }
    if (strcasecmp(ending, ".svg") != 0 && strcasecmp(ending, ".png") != 0) {
        usage_error("cannot write %s; name a .png or .svg file, or give --format", ending);
    }
    return strcasecmp(ending, ".svg") == 0 ? FORMAT_SVG : FORMAT_PNG;
}

static void check_map_options(size_t picture) {
    if (!pictures[picture].is_map &&
        (settings.plan != NULL || settings.anchors != NULL || request.floor != ANY_FLOOR)) {
        usage_error("%s is not a map, so it takes no --plan, --anchors or --floor",
                    pictures[picture].name);
    }
    if (settings.plan == NULL && settings.matches.count > 0) {
        usage_error("--match places a plan; give --plan too");
    }
    if (settings.plan != NULL && !plan_place(&request.plan, &settings.matches)) {
        usage_error("%s", failure_message());
    }
}

int main(int argc, char **argv) {
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    request.stage = &stage;
    const size_t picture = picture_named(stage_take_operand(&stage));
    const Format format = choose_format(stage.arguments.output);
    check_map_options(picture);
    Figure figure;
    figure_start(&figure, (double)settings.width);
    figure.title = settings.title != NULL ? settings.title : pictures[picture].title;
    const bool ok =
        stage_open_output(&stage, format == FORMAT_SVG ? WRITES_TEXT : WRITES_BINARY) &&
        (settings.plan == NULL || plan_read(&request.plan, settings.plan)) &&
        (settings.anchors == NULL || anchor_file_read(&request.anchors, settings.anchors)) &&
        pictures[picture].draw(&figure, &request) &&
        figure_write(&figure, format, settings.zoom, stage.out);
    figure_free(&figure);
    plan_free(&request.plan);
    anchor_file_free(&request.anchors);
    return stage_finish(&stage, ok);
}
