// Maps that colour each place by a mean: of anchors heard, of one anchor's level, of the error.
#include "base/anchor.h"
#include "math/statistics.h"
#include "plot/patches.h"

enum { PLACE_LIMIT = 500, FEW_PLACES = 40, DEFAULT_ANCHORS = 6, NO_VALUE = 0xD3D7DC };

typedef struct {
    const Layer *layer;
    Text caption;
    size_t anchor; // NOT_FOUND unless it shows one
    Patches patches;
    double *means;
} Panel;

typedef struct Heat Heat;
struct Heat {
    Scene scene;
    Panel panels[PANEL_LIMIT];
    size_t panel_count;
    double (*value)(const Heat *heat, const Panel *panel, const Sighting *sighting); // or NaN
    double power;
    size_t place_limit;
    Ramp ramp;
    double top_share;                               // the colours end at this quantile of the means
    const char *no_value;                           // the key of a place without one
    void (*mark)(SiteMap *map, const Panel *panel); // optional
};

static void average(const Heat *heat, Panel *panel) {
    patches_gather(&panel->patches, &heat->scene, panel->layer, heat->place_limit);
    size_t *counts = NEW(size_t, panel->patches.count);
    panel->means = NEW(double, panel->patches.count);
    for (size_t i = 0; i < panel->layer->count; i++) {
        const size_t patch = panel->patches.of_sighting[i];
        const double value =
            patch == NOT_FOUND ? NAN : heat->value(heat, panel, &panel->layer->items[i]);
        if (!isnan(value)) {
            panel->means[patch] += value;
            counts[patch]++;
        }
    }
    for (size_t i = 0; i < panel->patches.count; i++) {
        panel->means[i] = share_of(panel->means[i], counts[i]);
    }
    free(counts);
}

// Returns the highest mean.
static double fit_scale(Heat *heat, Figure *figure) {
    double means[PANEL_LIMIT * PLACE_LIMIT];
    size_t count = 0;
    size_t places = 0;
    for (const Panel *panel = heat->panels; panel < heat->panels + heat->panel_count; panel++) {
        places += panel->patches.count;
        for (size_t i = 0; i < panel->patches.count; i++) {
            if (!isnan(panel->means[i])) {
                means[count++] = panel->means[i];
            }
        }
    }
    if (count < places) {
        figure_key(figure, (Pen){.colour = NO_VALUE, .mark = SQUARE, .radius = 6}, "%s",
                   heat->no_value);
    }
    sort_doubles(means, count);
    range_add(&heat->ramp.scale.range, sorted_quantile(means, count, 0));
    range_add(&heat->ramp.scale.range, sorted_quantile(means, count, heat->top_share));
    scale_round_out(&heat->ramp.scale);
    return sorted_quantile(means, count, 1);
}

static void paint_panel(const Heat *heat, SiteMap *map, const Panel *panel) {
    map_begin_panel(map, panel->caption);
    for (size_t i = 0; i < panel->patches.count; i++) {
        const double mean = panel->means[i];
        patch_paint(map, &panel->patches, i, isnan(mean) ? NO_VALUE : ramp_at(&heat->ramp, mean));
    }
    map_paint_plan(map);
    if (heat->mark != NULL) {
        heat->mark(map, panel);
    }
    map_paint_anchors(map, panel->anchor == NOT_FOUND ? NULL
                                                      : &heat->scene.anchors.items[panel->anchor]);
    map_end_panel(map);
}

static bool paint_heat(Heat *heat, Figure *figure) {
    double reach = 0;
    for (size_t i = 0; i < heat->panel_count; i++) {
        average(heat, &heat->panels[i]);
        reach = fmax(reach, heat->panels[i].patches.reach);
    }
    const double highest = fit_scale(heat, figure);
    if (isnan(highest)) {
        return fail("no fix has both a true and an answered position; locate scans with x and y");
    }
    SiteMap map;
    figure->width -= 70; // for the colour bar
    if (!map_start(&map, figure, &heat->scene, heat->panel_count, OVERHANG * reach)) {
        return false;
    }
    for (size_t i = 0; i < heat->panel_count; i++) {
        paint_panel(heat, &map, &heat->panels[i]);
    }
    heat->ramp.open_ended = highest > heat->ramp.scale.range.high;
    paint_colour_bar(figure->cairo, map.all, &heat->ramp);
    return true;
}

static bool add_panel(Heat *heat, const Layer *layer, Text caption, size_t anchor) {
    if (heat->panel_count == PANEL_LIMIT) {
        return fail("over %d panels; draw fewer inputs or anchors at a time", PANEL_LIMIT);
    }
    heat->panels[heat->panel_count++] =
        (Panel){.layer = layer, .caption = caption, .anchor = anchor};
    return true;
}

static bool finish(Heat *heat, Figure *figure, bool ok) {
    ok = ok && paint_heat(heat, figure);
    for (size_t i = 0; i < heat->panel_count; i++) {
        patches_free(&heat->panels[i].patches);
        free(heat->panels[i].means);
    }
    scene_free(&heat->scene);
    return ok;
}

static double anchors_heard(const Heat *heat, const Panel *panel, const Sighting *scan) {
    (void)heat, (void)panel;
    return (double)scan->heard_count;
}

// A ring's area grows with the number of scans.
static void mark_visits(SiteMap *map, const Panel *panel) {
    const Patches *patches = &panel->patches;
    Range counts = EMPTY_RANGE;
    size_t scans = 0;
    for (size_t i = 0; i < patches->count; i++) {
        range_add(&counts, (double)patches->items[i].count);
        scans += patches->items[i].count;
    }
    const Range across = map->chart.across.range;
    const double largest =
        fmin(5, 0.35 * patches->reach * map->chart.box.width / (across.high - across.low));
    Pen pen = {.colour = INK, .mark = RING};
    for (size_t i = 0; i < patches->count; i++) {
        pen.radius = fmax(0.8, largest * sqrt((double)patches->items[i].count / counts.high));
        paint_mark(map->chart.cairo, map_point(map, patches->items[i].centre), pen);
    }
    if (counts.low < counts.high) {
        pen.radius = fmax(0.8, largest * sqrt(counts.low / counts.high));
        figure_key(map->figure, pen, "%.0f scan%s", counts.low, counts.low == 1 ? "" : "s");
    }
    pen.radius = fmax(0.8, largest);
    figure_key(map->figure, pen, "%.0f scan%s", counts.high, counts.high == 1 ? "" : "s");
    figure_remark(map->figure, "%zu scans at %zu places", scans, patches->count);
}

bool draw_coverage(Figure *figure, const Request *request) {
    Heat heat = {.value = anchors_heard,
                 .mark = mark_visits,
                 .ramp.dark_is_low = true,
                 .place_limit = PLACE_LIMIT,
                 .top_share = 0.9,
                 .ramp.scale = {{0, 0}, "anchors heard in a scan", .whole = true}};
    return finish(&heat, figure,
                  scene_load(&heat.scene, figure, request, OF_SCANS) &&
                      add_panel(&heat, heat.scene.layers, text_of(""), NOT_FOUND));
}

static double level_of_anchor(const Heat *heat, const Panel *panel, const Sighting *scan) {
    for (size_t i = 0; scan->power == heat->power && i < scan->heard_count; i++) {
        const Heard *heard = &heat->scene.heard[scan->first_heard + i];
        if (heard->anchor == panel->anchor) {
            return heard->dbm;
        }
    }
    return NAN;
}

// A mean over several powers would be no level that anyone could measure.
static void choose_power(Heat *heat, Figure *figure) {
    Range powers = EMPTY_RANGE;
    const Layer *layer = heat->scene.layers;
    for (size_t i = 0; i < layer->count; i++) {
        range_add(&powers, layer->items[i].heard_count > 0 ? layer->items[i].power : NAN);
    }
    heat->power = powers.high;
    if (powers.low < powers.high) {
        figure_remark(figure, "at power %g", powers.high);
    }
}

static size_t loudest_of(const Heard *heard, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        best = heard[i].dbm > heard[best].dbm ? i : best;
    }
    return heard[best].anchor;
}

// Those that are heard most often would all be neighbours; the loudest share out the site.
static bool add_loudest(Heat *heat, Figure *figure) {
    const Scene *scene = &heat->scene;
    const size_t count = scene->anchors.count;
    size_t *times = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        times[i] = 1; // 0 marks the chosen
    }
    for (size_t i = 0; i < scene->layers->count; i++) {
        const Sighting *scan = &scene->layers->items[i];
        if (scan->heard_count > 0) {
            times[loudest_of(scene->heard + scan->first_heard, scan->heard_count)]++;
        }
    }
    Names chosen = {0};
    while (chosen.count < smaller(count, DEFAULT_ANCHORS)) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++) {
            best = times[i] > times[best] ? i : best;
        }
        times[best] = 0;
        names_add(&chosen, scene->anchors.items[best]);
    }
    free(names_sort_naturally(&chosen));
    for (size_t i = 0; i < chosen.count; i++) {
        const size_t anchor = names_find(&scene->anchors, chosen.items[i]);
        add_panel(heat, scene->layers, scene->anchors.items[anchor], anchor);
    }
    if (chosen.count < count) {
        figure_remark(figure, "%zu of %zu anchors, those most often loudest", chosen.count, count);
    }
    names_free(&chosen);
    free(times);
    return count > 0 || fail("no scan with x and y heard an anchor; check the import");
}

static bool add_anchors(Heat *heat, Figure *figure, const Words *names) {
    choose_power(heat, figure);
    for (size_t i = 0; i < names->count; i++) {
        const Text name = text_of(names->items[i]);
        const size_t anchor = anchor_find(&heat->scene.anchors, name);
        if (anchor == NOT_FOUND) {
            return fail("anchor %.*s was not heard here; rssi-info lists the anchors", SHOWN(name));
        }
        if (!add_panel(heat, heat->scene.layers, name, anchor)) {
            return false;
        }
    }
    return names->count > 0 || add_loudest(heat, figure);
}

bool draw_signal(Figure *figure, const Request *request) {
    Heat heat = {.value = level_of_anchor,
                 .place_limit = PLACE_LIMIT,
                 .top_share = 1,
                 .ramp.scale = {EMPTY_RANGE, "mean RSSI (dBm)"},
                 .no_value = "never heard"};
    return finish(&heat, figure,
                  scene_load(&heat.scene, figure, request, OF_SCANS) &&
                      add_anchors(&heat, figure, &request->chosen_anchors));
}

static double error_of(const Heat *heat, const Panel *panel, const Sighting *fix) {
    (void)heat, (void)panel;
    return fix->error;
}

// A few test points colour much ground, so show where they are.
static void mark_few_places(SiteMap *map, const Panel *panel) {
    for (size_t i = 0; i < panel->patches.count && panel->patches.count < FEW_PLACES; i++) {
        paint_mark(map->chart.cairo, map_point(map, panel->patches.items[i].centre),
                   (Pen){.colour = INK, .mark = RING, .radius = 2.5});
    }
}

bool draw_error_map(Figure *figure, const Request *request) {
    Heat heat = {.value = error_of,
                 .top_share = 0.97,
                 .ramp.scale = {{0, 0}, "mean error (m)"},
                 .no_value = "no answer",
                 .mark = mark_few_places};
    bool ok = scene_load(&heat.scene, figure, request, OF_FIXES);
    const size_t count = heat.scene.layer_count;
    for (size_t i = 0; ok && i < count; i++) {
        const Layer *layer = &heat.scene.layers[i];
        ok = add_panel(&heat, layer, count > 1 ? layer->name : text_of(""), NOT_FOUND);
    }
    // One scan's error is mostly luck, so places are made large enough to hold several.
    heat.place_limit = smaller(larger(heat.scene.layers->count / 6, 60), 200);
    figure_remark(figure, "at the true positions");
    return finish(&heat, figure, ok);
}
