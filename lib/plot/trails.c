// Answers on the map, beside the truth: one by one, or joined into tracks.
#include "plot/map.h"

#include <stdio.h>

enum { DRAWN_FIXES = 400, DRAWN_STEPS = 20000 };

static const double LONGEST_STEP = 30; // seconds; a track is broken at a longer gap
static const Pen TRUTH = {.colour = INK, .mark = RING, .radius = 2.6};
static const Pen ANSWER = {.colour = BLUE, .mark = DOT, .radius = 3};
static const Pen DOUBTFUL = {.colour = VERMILION, .mark = SQUARE, .radius = 2.8};
static const Pen UNANSWERED = {.colour = VERMILION, .mark = CROSS, .radius = 3.2};
static const Pen ERROR = {.colour = 0x9CBFD9, .width = 0.9};
static const Pen TRUE_PATH = {.colour = 0xE69F00, .width = 2};
static const Pen TRACK = {.colour = BLUE, .width = 1.4};
static const Pen START = {.colour = INK, .mark = RING, .radius = 4};

// Which kinds of mark were drawn, and so need a key.
typedef struct {
    bool truth, answer, doubtful, unanswered, error;
} Drawn;

static bool is_shown(const Sighting *sighting, size_t device) {
    return (device == NOT_FOUND || sighting->device == device) &&
           (is_placed(sighting->at) || is_placed(sighting->answer));
}

// The name, and the mean error of one device or of all. Returns how many fixes there are.
static size_t begin_captioned_panel(SiteMap *map, const Layer *layer, size_t device, Text name) {
    size_t shown = 0;
    size_t scored = 0;
    double sum = 0;
    for (size_t i = 0; i < layer->count; i++) {
        const Sighting *sighting = &layer->items[i];
        shown += is_shown(sighting, device);
        if (is_shown(sighting, device) && !isnan(sighting->error)) {
            scored++;
            sum += sighting->error;
        }
    }
    char caption[256] = "";
    if (map->panel_count > 1) {
        snprintf(caption, sizeof caption, scored > 0 ? "%.*s: %.2f m" : "%.*s",
                 (int)smaller(name.size, 200), name.data, share_of(sum, scored));
    }
    if (scored > 0 && map->panel == 0) {
        figure_remark(map->figure,
                      map->panel_count > 1 ? "mean error of the answers above each panel"
                                           : "mean error of the answers %.2f m",
                      share_of(sum, scored));
    }
    map_begin_panel(map, text_of(caption));
    map_paint_plan(map);
    return shown;
}

static void paint_fix(const SiteMap *map, const Sighting *fix, Drawn *drawn) {
    const bool answered = is_placed(fix->answer);
    paint_mark(map->chart.cairo, map_point(map, fix->at), answered ? TRUTH : UNANSWERED);
    paint_mark(map->chart.cairo, map_point(map, fix->answer), fix->doubtful ? DOUBTFUL : ANSWER);
    drawn->truth |= answered && is_placed(fix->at);
    drawn->answer |= answered && !fix->doubtful;
    drawn->doubtful |= answered && fix->doubtful;
    drawn->unanswered |= !answered;
}

static void paint_fixes(SiteMap *map, const Layer *layer, Drawn *drawn) {
    const size_t total = begin_captioned_panel(map, layer, NOT_FOUND, layer->name);
    const size_t wanted = smaller(total, DRAWN_FIXES / map->columns);
    const Sighting **chosen = NEW(const Sighting *, wanted);
    for (size_t i = 0, seen = 0; i < layer->count; i++) {
        if (is_shown(&layer->items[i], NOT_FOUND)) {
            chosen[seen++ * wanted / total] = &layer->items[i];
        }
    }
    for (size_t i = 0; i < wanted; i++) {
        if (!isnan(chosen[i]->error)) {
            paint_line(map->chart.cairo, map_point(map, chosen[i]->at),
                       map_point(map, chosen[i]->answer), ERROR);
            drawn->error = true;
        }
    }
    for (size_t i = 0; i < wanted; i++) {
        paint_fix(map, chosen[i], drawn);
    }
    free(chosen);
    if (map->panel == 0) {
        figure_remark(map->figure, wanted < total ? "%zu of %zu fixes drawn" : "%zu fixes", wanted,
                      total);
    }
    map_paint_anchors(map, NULL);
    map_end_panel(map);
}

static void add_key(Figure *figure, bool needed, Pen pen, const char *text) {
    if (needed) {
        figure_key(figure, pen, "%s", text);
    }
}

bool draw_fixes(Figure *figure, const Request *request) {
    Scene scene;
    SiteMap map;
    Drawn drawn = {0};
    const bool ok = scene_load(&scene, figure, request, OF_FIXES) &&
                    map_start(&map, figure, &scene, scene.layer_count, 0);
    for (size_t i = 0; ok && i < scene.layer_count; i++) {
        paint_fixes(&map, &scene.layers[i], &drawn);
    }
    add_key(figure, drawn.truth, TRUTH, "true position");
    add_key(figure, drawn.answer, ANSWER, "answer");
    add_key(figure, drawn.error, ERROR, "error");
    add_key(figure, drawn.doubtful, DOUBTFUL,
            scene.floor == ANY_FLOOR ? "unknown place" : "unknown place or wrong floor");
    add_key(figure, drawn.unanswered, UNANSWERED, "no answer");
    scene_free(&scene);
    return ok;
}

// Returns where the path starts.
static Point paint_path(const SiteMap *map, const Layer *layer, size_t device, size_t stride,
                        bool of_truth) {
    Point start = {NAN, NAN};
    bool pen_down = false;
    double t = NAN;
    for (size_t i = 0, seen = 0; i < layer->count; i++) {
        const Sighting *sighting = &layer->items[i];
        if (sighting->device != device) {
            continue;
        }
        const Point at = map_point(map, of_truth ? sighting->at : sighting->answer);
        pen_down = pen_down && fabs(sighting->t - t) <= LONGEST_STEP;
        if (!pen_down || !is_placed(at) || seen++ % stride == 0) {
            const bool fresh = !pen_down;
            extend_path(map->chart.cairo, at, &pen_down);
            if (fresh) { // so that a lone fix shows as a dot
                extend_path(map->chart.cairo, at, &pen_down);
            }
        }
        start = is_placed(start) ? start : at;
        t = sighting->t;
    }
    stroke_path(map->chart.cairo, of_truth ? TRUE_PATH : TRACK);
    return start;
}

static void paint_track(SiteMap *map, const Layer *layer, size_t device, Drawn *drawn) {
    const Scene *scene = map->scene;
    Buffer name = {0};
    if (scene->layer_count > 1) {
        buffer_printf(&name, "%.*s%s", SHOWN(layer->name), scene->devices.count > 1 ? ", " : "");
    }
    buffer_printf(&name, "%.*s",
                  SHOWN(scene->devices.count > 1 ? scene->devices.items[device] : text_of("")));
    const size_t stride =
        1 + begin_captioned_panel(map, layer, device, buffer_text(&name)) / DRAWN_STEPS;
    buffer_free(&name);
    const Point start = paint_path(map, layer, device, stride, false);
    const Point true_start = paint_path(map, layer, device, stride, true);
    paint_mark(map->chart.cairo, is_placed(true_start) ? true_start : start, START);
    drawn->truth |= is_placed(true_start);
    map_paint_anchors(map, NULL);
    map_end_panel(map);
}

bool draw_tracks(Figure *figure, const Request *request) {
    Scene scene;
    SiteMap map;
    Drawn drawn = {0};
    const bool ok = scene_load(&scene, figure, request, OF_FIXES) &&
                    map_start(&map, figure, &scene, scene.layer_count * scene.devices.count, 0);
    for (size_t i = 0; ok && i < map.panel_count; i++) {
        paint_track(&map, &scene.layers[i % scene.layer_count], i / scene.layer_count, &drawn);
    }
    add_key(figure, drawn.truth, TRUE_PATH, "true path");
    add_key(figure, true, TRACK, "answers");
    add_key(figure, true, START, "start");
    scene_free(&scene);
    return ok;
}
