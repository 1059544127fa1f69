#include "plot/map.h"

#include <stdio.h>

enum { PANEL_GAP = 16, CAPTION_HEIGHT = 24, NAMED_ANCHOR_LIMIT = 30, SCREEN_HEIGHT = 640 };

static const Pen ANCHOR = {.colour = INK, .mark = TRIANGLE, .radius = 6.5};

static Point anchor_place(const Scene *scene, size_t index) {
    const Labels *place = &scene->request->anchors.places[index];
    const bool elsewhere =
        scene->floor != ANY_FLOOR && has_label(place, FIELD_FLOOR) && place->floor != scene->floor;
    return elsewhere ? (Point){NAN, NAN} : (Point){place->x, place->y};
}

static bool is_on_plan(const Plan *plan, Point place) {
    const Point pixel = transformed(&plan->to_pixels, place);
    return pixel.x >= 0 && pixel.x <= plan->width && pixel.y >= 0 && pixel.y <= plan->height;
}

// What lies on the plan needs no margin: the plan frames it.
static bool measure(const Scene *scene, double margin, Extent *extent) {
    const Plan *plan = &scene->request->plan;
    *extent = EMPTY_EXTENT;
    bool meets_plan = false;
    for (size_t i = 0; i < scene->layer_count; i++) {
        for (size_t j = 0; j < 2 * scene->layers[i].count; j++) {
            const Sighting *sighting = &scene->layers[i].items[j / 2];
            const Point place = j % 2 == 0 ? sighting->at : sighting->answer;
            const bool on_plan = plan->ink != NULL && is_on_plan(plan, place);
            meets_plan |= on_plan;
            extent_add(extent, place, on_plan ? 0 : margin);
        }
    }
    for (size_t i = 0; i < scene->request->anchors.names.count; i++) {
        extent_add(extent, anchor_place(scene, i), 0);
    }
    for (int corner = 0; plan->ink != NULL && corner < 4; corner++) {
        const Point pixel = {corner % 2 * plan->width, (corner >= 2) * plan->height};
        extent_add(extent, transformed(&plan->from_pixels, pixel), 0);
    }
    return plan->ink == NULL || meets_plan || fail("nothing falls on the plan; check each --match");
}

// Keeps the frame from being a sliver, as for a survey along one corridor.
static Range padded(Range range, double longest, double share) {
    const double pad = fmax(share * longest, (0.2 * longest - (range.high - range.low)) / 2);
    return (Range){range.low - pad, range.high + pad};
}

static void orient(SiteMap *map, Extent extent) {
    const Plan *plan = &map->scene->request->plan;
    const double scale = map->scene->metres_per_unit;
    double longest = fmax(extent.x.high - extent.x.low, extent.y.high - extent.y.low);
    longest = longest > 1e-3 / scale ? longest : 10 / scale;
    Scale axes[2] = {{.range = extent.x}, {.range = extent.y}};
    for (size_t i = 0; i < 2; i++) {
        snprintf(map->titles[i], sizeof *map->titles, scale == 1 ? "%c (m)" : "%c (units of %g m)",
                 "xy"[i], scale);
        axes[i].title = map->titles[i];
        axes[i].range = padded(axes[i].range, longest, plan->ink != NULL ? 0.005 : 0.025);
    }
    const cairo_matrix_t *turn = &plan->to_pixels;
    map->swapped =
        plan->ink != NULL && fabs(turn->xy) + fabs(turn->yx) > fabs(turn->xx) + fabs(turn->yy);
    map->chart.across = axes[map->swapped];
    map->chart.up = axes[!map->swapped];
    if (plan->ink != NULL) {
        map->chart.across.reversed = (map->swapped ? turn->xy : turn->xx) < 0;
        map->chart.up.reversed = (map->swapped ? turn->yx : turn->yy) > 0;
    }
}

// Takes the number of columns that makes the panels largest, of those that fill their last row.
static void lay_out(SiteMap *map) {
    const Range across = map->chart.across.range;
    const Range up = map->chart.up.range;
    const double aspect = (across.high - across.low) / (up.high - up.low);
    const double width = map->figure->width - 90;
    double height = width * (map->panel_count > 6 ? 1.2 : 0.95);
    if (map->panel_count > 1 && map->panel_count <= 6) { // panels are compared within one screen
        height = fmin(height, fmax(SCREEN_HEIGHT, width / 2));
    }
    double best = 0;
    for (size_t columns = 1; columns <= map->panel_count; columns++) {
        const size_t rows = (map->panel_count + columns - 1) / columns;
        const double size = round(fmin((width + PANEL_GAP) / (double)columns - PANEL_GAP,
                                       height / (double)rows * aspect));
        const double filled = (double)map->panel_count / (double)(rows * columns);
        const double merit = size * filled * (1 + 0.3 / (double)rows); // near ties go to fewer rows
        if (merit > best) {
            best = merit;
            map->columns = columns;
            map->chart.box = (Box){0, 0, size, size / aspect};
            map->all =
                (Box){0, 0, (double)columns * (size + PANEL_GAP) - PANEL_GAP,
                      (double)rows * (size / aspect + CAPTION_HEIGHT + 6) - CAPTION_HEIGHT - 6};
        }
    }
}

bool map_start(SiteMap *map, Figure *figure, const Scene *scene, size_t panels, double margin) {
    *map = (SiteMap){
        .figure = figure, .scene = scene, .panel_count = panels, .chart.cairo = figure->cairo};
    Extent extent;
    if (panels > PANEL_LIMIT) {
        return fail("%zu panels, where %d fit; draw fewer inputs, anchors or devices at a time",
                    panels, PANEL_LIMIT);
    }
    if (!measure(scene, margin, &extent)) {
        return false;
    }
    orient(map, extent);
    lay_out(map);
    return map->columns > 0 || fail("the coordinates are too large to draw; check x and y");
}

Point map_point(const SiteMap *map, Point place) {
    return map->swapped ? chart_point(&map->chart, place.y, place.x)
                        : chart_point(&map->chart, place.x, place.y);
}

void map_begin_panel(SiteMap *map, Text caption) {
    Box *box = &map->chart.box;
    const size_t row = map->panel / map->columns;
    box->left = (double)(map->panel % map->columns) * (box->width + PANEL_GAP);
    box->top = (double)row * (box->height + CAPTION_HEIGHT + 6);
    paint_text(map->chart.cairo, (Point){box->left, box->top - 11}, caption,
               (Lettering){.size = 12, .colour = INK, .room = box->width});
    map->label_count = 0;
    chart_clip(&map->chart, 0);
}

void map_paint_plan(const SiteMap *map) {
    const Plan *plan = &map->scene->request->plan;
    if (plan->ink == NULL) {
        return;
    }
    const Point origin = map_point(map, transformed(&plan->from_pixels, (Point){0, 0}));
    const Point right = map_point(map, transformed(&plan->from_pixels, (Point){plan->width, 0}));
    const Point down = map_point(map, transformed(&plan->from_pixels, (Point){0, plan->height}));
    cairo_t *cairo = map->chart.cairo;
    cairo_save(cairo);
    cairo_transform(cairo,
                    &(cairo_matrix_t){(right.x - origin.x) / plan->width,
                                      (right.y - origin.y) / plan->width,
                                      (down.x - origin.x) / plan->height,
                                      (down.y - origin.y) / plan->height, origin.x, origin.y});
    cairo_set_source_surface(cairo, plan->ink, 0, 0);
    cairo_paint(cairo);
    cairo_restore(cairo);
}

void map_end_panel(SiteMap *map) {
    cairo_restore(map->chart.cairo);
    const size_t last_row = (map->panel_count - 1) / map->columns;
    chart_axes(&map->chart, map->panel / map->columns == last_row, map->panel % map->columns == 0);
    map->panel++;
}

static bool is_free(const SiteMap *map, Box box) {
    for (size_t i = 0; i < map->label_count; i++) {
        const Box *other = &map->labels[i];
        if (box.left < other->left + other->width && other->left < box.left + box.width &&
            box.top < other->top + other->height && other->top < box.top + box.height) {
            return false;
        }
    }
    return map->label_count < LABEL_LIMIT;
}

void map_label(SiteMap *map, Point at, Text text, Lettering lettering) {
    const Box *frame = &map->chart.box;
    lettering.halo = true;
    lettering.room = fmin(130, frame->width - 8);
    Box box = {.width = text_width(map->chart.cairo, text, lettering) + 6,
               .height = lettering.size + 3};
    box.left =
        fmin(fmax(at.x - box.width / 2, frame->left), frame->left + frame->width - box.width);
    for (int side = 1; side >= -1; side -= 2) {
        box.top = at.y + side * (box.height / 2 + 6) - box.height / 2;
        if (box.top >= frame->top && box.top + box.height <= frame->top + frame->height &&
            is_free(map, box)) {
            map->labels[map->label_count++] = box;
            paint_text(map->chart.cairo, (Point){box.left + 3, box.top + box.height / 2}, text,
                       lettering);
            return;
        }
    }
}

void map_paint_anchors(SiteMap *map, const Text *only) {
    const Names *names = &map->scene->request->anchors.names;
    const bool named = only == NULL && map->panel_count == 1 && names->count <= NAMED_ANCHOR_LIMIT;
    for (size_t i = 0; i < names->count; i++) {
        const Point at = map_point(map, anchor_place(map->scene, i));
        if (is_placed(at) && (only == NULL || text_equals(*only, names->items[i]))) {
            paint_mark(map->chart.cairo, at, (Pen){.colour = PAPER, .mark = TRIANGLE, .radius = 8});
            paint_mark(map->chart.cairo, at, ANCHOR);
            if (named) {
                map_label(map, at, names->items[i], (Lettering){.size = 10, .colour = INK});
            }
        }
    }
    if (names->count > 0 && map->panel == 0) {
        figure_key(map->figure, ANCHOR, "anchor");
    }
}
