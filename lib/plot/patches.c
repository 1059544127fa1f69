#include "plot/patches.h"

#include "math/statistics.h"
#include "math/thinning.h"

enum { ROUND_CORNERS = 32, CORNER_LIMIT = 128, NEIGHBOURS = 3 };

// Gives up once there are more places than `limit`.
static bool gather_at(Patches *patches, const Layer *layer, double spacing, size_t limit) {
    Thinning thinning = {.spacing = spacing};
    for (size_t i = 0; i < layer->count && thinning.count <= limit; i++) {
        const Point at = layer->items[i].at;
        patches->of_sighting[i] =
            is_placed(at) ? thinning_add(&thinning, 0, at.x, at.y, 0) : NOT_FOUND;
    }
    patches->count = thinning.count;
    thinning_free(&thinning);
    return patches->count <= limit;
}

static double distance(Point a, Point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

// Enough to close the gaps of a regular grid, even one whose rows are far apart.
static double reach_of(const Patches *patches) {
    double *spacings = NEW(double, patches->count);
    double *distances = NEW(double, patches->count);
    for (size_t i = 0; i < patches->count; i++) {
        for (size_t j = 0; j < patches->count; j++) {
            distances[j] = distance(patches->items[i].centre, patches->items[j].centre);
        }
        sort_doubles(distances, patches->count);
        spacings[i] = distances[smaller(NEIGHBOURS, patches->count / 2)];
    }
    const double reach = 0.8 * quantile(spacings, patches->count, 0.6);
    free(spacings);
    free(distances);
    return reach;
}

void patches_gather(Patches *patches, const Scene *scene, const Layer *layer, size_t limit) {
    *patches = (Patches){.of_sighting = NEW(size_t, layer->count), .extent = EMPTY_EXTENT};
    double spacing = 0.2 / scene->metres_per_unit;
    while (!gather_at(patches, layer, spacing, limit)) {
        spacing *= 1.25;
    }
    patches->items = NEW(Patch, patches->count);
    for (size_t i = 0; i < layer->count; i++) {
        if (patches->of_sighting[i] != NOT_FOUND) {
            Patch *patch = &patches->items[patches->of_sighting[i]];
            extent_add(&patches->extent, layer->items[i].at, 0);
            const double weight = 1 / (double)++patch->count;
            patch->centre.x += weight * (layer->items[i].at.x - patch->centre.x);
            patch->centre.y += weight * (layer->items[i].at.y - patch->centre.y);
        }
    }
    patches->reach = patches->count > 1 ? reach_of(patches) : 1 / scene->metres_per_unit;
    for (size_t i = 0; i < patches->count; i++) {
        extent_add(&patches->extent, patches->items[i].centre, OVERHANG * patches->reach);
    }
}

void patches_free(Patches *patches) {
    free(patches->items);
    free(patches->of_sighting);
}

// Convex, and relative to its patch's centre.
typedef struct {
    Point corners[CORNER_LIMIT];
    size_t count;
} Polygon;

static Polygon nearer_than(const Polygon *polygon, Point rival) {
    Polygon kept = {.count = 0};
    const double middle = (rival.x * rival.x + rival.y * rival.y) / 2;
    for (size_t i = 0; i < polygon->count && kept.count + 2 <= CORNER_LIMIT; i++) {
        const Point a = polygon->corners[i];
        const Point b = polygon->corners[(i + 1) % polygon->count];
        const double past_a = a.x * rival.x + a.y * rival.y - middle;
        const double past_b = b.x * rival.x + b.y * rival.y - middle;
        if (past_a <= 0) {
            kept.corners[kept.count++] = a;
        }
        if ((past_a <= 0) != (past_b <= 0)) {
            const double share = past_a / (past_a - past_b);
            kept.corners[kept.count++] =
                (Point){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
        }
    }
    return kept;
}

void patch_paint(const SiteMap *map, const Patches *patches, size_t index, Colour colour) {
    const Point centre = patches->items[index].centre;
    Polygon polygon = {.count = ROUND_CORNERS};
    for (size_t i = 0; i < ROUND_CORNERS; i++) {
        const double angle = 2 * M_PI * (double)i / ROUND_CORNERS;
        polygon.corners[i] = (Point){patches->reach * cos(angle), patches->reach * sin(angle)};
    }
    const Extent *extent = &patches->extent;
    const Point mirrored[] = {{2 * (extent->x.low - centre.x), 0},
                              {2 * (extent->x.high - centre.x), 0},
                              {0, 2 * (extent->y.low - centre.y)},
                              {0, 2 * (extent->y.high - centre.y)}};
    for (size_t i = 0; i < COUNT_OF(mirrored); i++) {
        polygon = nearer_than(&polygon, mirrored[i]);
    }
    for (size_t i = 0; i < patches->count; i++) {
        const Point rival = patches->items[i].centre;
        if (i != index && distance(rival, centre) < 2 * patches->reach) {
            polygon = nearer_than(&polygon, (Point){rival.x - centre.x, rival.y - centre.y});
        }
    }
    cairo_t *cairo = map->chart.cairo;
    bool pen_down = false;
    for (size_t i = 0; i < polygon.count; i++) {
        const Point corner = {centre.x + polygon.corners[i].x, centre.y + polygon.corners[i].y};
        extend_path(cairo, map_point(map, corner), &pen_down);
    }
    cairo_close_path(cairo);
    set_colour(cairo, colour, 1);
    cairo_fill_preserve(cairo);
    stroke_path(cairo, (Pen){.colour = colour_mix(colour, PAPER, 0.45), .width = 0.6});
}
