// The zone that most scans of each place have, and the runner-up where they differ.
#include "plot/patches.h"

enum { PLACE_LIMIT = 500 };

typedef struct {
    size_t first, second; // zones, or NOT_FOUND
} Vote;

static Vote *count_votes(const Scene *scene, const Layer *layer, const Patches *patches) {
    Vote *votes = NEW(Vote, patches->count);
    const size_t zones = scene->zones.count;
    size_t *tallies = NEW(size_t, patches->count * zones);
    for (size_t i = 0; i < layer->count; i++) {
        if (layer->items[i].zone != NOT_FOUND) {
            tallies[patches->of_sighting[i] * zones + layer->items[i].zone]++;
        }
    }
    for (size_t i = 0; i < patches->count; i++) {
        const size_t *tally = tallies + i * zones;
        Vote *vote = &votes[i];
        *vote = (Vote){NOT_FOUND, NOT_FOUND};
        for (size_t zone = 0; zone < zones; zone++) {
            if (tally[zone] > (vote->first == NOT_FOUND ? 0 : tally[vote->first])) {
                *vote = (Vote){zone, vote->first};
            } else if (tally[zone] > (vote->second == NOT_FOUND ? 0 : tally[vote->second])) {
                vote->second = zone;
            }
        }
    }
    free(tallies);
    return votes;
}

// The zone's place with the least distance to its others, or NOT_FOUND.
static size_t middle_of(const Patches *patches, const Vote *votes, size_t zone) {
    size_t middle = NOT_FOUND;
    double least = INFINITY;
    for (size_t i = 0; i < patches->count; i++) {
        const Point a = patches->items[i].centre;
        double sum = votes[i].first == zone ? 0 : INFINITY;
        for (size_t j = 0; j < patches->count && sum < least; j++) {
            const Point b = patches->items[j].centre;
            sum += votes[j].first == zone ? hypot(a.x - b.x, a.y - b.y) : 0;
        }
        if (sum < least) {
            least = sum;
            middle = i;
        }
    }
    return middle;
}

// Returns whether any place was of two minds.
static bool paint_zones(SiteMap *map, const Layer *layer, const Patches *patches) {
    const Names *zones = &map->scene->zones;
    Vote *votes = count_votes(map->scene, layer, patches);
    map_begin_panel(map, map->panel_count > 1 ? layer->name : text_of(""));
    for (size_t i = 0; i < patches->count; i++) {
        if (votes[i].first != NOT_FOUND) {
            patch_paint(map, patches, i, zone_colour(votes[i].first));
        }
    }
    map_paint_plan(map);
    bool divided = false;
    for (size_t i = 0; i < patches->count; i++) {
        const Point at = map_point(map, patches->items[i].centre);
        if (votes[i].second != NOT_FOUND) {
            const double radius = patches->count > 100 ? 2.5 : 4;
            paint_mark(map->chart.cairo, at,
                       (Pen){.colour = INK, .mark = RING, .radius = radius + 0.6});
            paint_mark(
                map->chart.cairo, at,
                (Pen){.colour = zone_colour(votes[i].second), .mark = DOT, .radius = radius});
            divided = true;
        } else if (patches->count <= 100) {
            paint_mark(map->chart.cairo, at, (Pen){.colour = INK, .mark = DOT, .radius = 1.8});
        }
    }
    for (size_t zone = 0; zone < zones->count; zone++) {
        const size_t middle = middle_of(patches, votes, zone);
        if (middle != NOT_FOUND) {
            map_label(
                map, map_point(map, patches->items[middle].centre), zones->items[zone],
                (Lettering){.size = map->panel_count > 1 ? 10.5 : 12, .colour = INK, .bold = true});
        }
    }
    map_paint_anchors(map, NULL);
    map_end_panel(map);
    free(votes);
    return divided;
}

// While the colours suffice, a zone has the same one on every floor.
static void add_hidden_zones(Scene *scene) {
    const Names *hidden = &scene->hidden_zones;
    size_t count = scene->zones.count;
    for (size_t i = 0; i < hidden->count; i++) {
        count += names_find(&scene->zones, hidden->items[i]) == NOT_FOUND;
    }
    for (size_t i = 0; i < hidden->count && count <= ZONE_COLOURS; i++) {
        names_add(&scene->zones, hidden->items[i]);
    }
}

static bool order_zones(Scene *scene, Figure *figure) {
    if (scene->zones.count == 0) {
        return fail("nothing has both a zone and x and y; label the survey, or put kmeans first");
    }
    if (scene->zones.count > 10000) {
        return fail("over 10000 zones; choose some with rssi-select");
    }
    const size_t shown = scene->zones.count;
    add_hidden_zones(scene);
    size_t *renumbered = names_sort_naturally(&scene->zones);
    for (Layer *layer = scene->layers; layer < scene->layers + scene->layer_count; layer++) {
        for (Sighting *item = layer->items; item < layer->items + layer->count; item++) {
            item->zone = item->zone == NOT_FOUND ? NOT_FOUND : renumbered[item->zone];
        }
    }
    bool is_keyed[ZONE_COLOURS] = {false};
    for (size_t i = 0; i < shown && shown <= ZONE_COLOURS; i++) {
        is_keyed[renumbered[i]] = true;
    }
    free(renumbered);
    if (scene->zones.count > ZONE_COLOURS) {
        figure_remark(figure, "%zu zones, so colours repeat", scene->zones.count);
    }
    for (size_t i = 0; i < ZONE_COLOURS; i++) {
        if (is_keyed[i]) {
            figure_key(figure, (Pen){.colour = zone_colour(i), .mark = SQUARE, .radius = 6}, "%.*s",
                       SHOWN(scene->zones.items[i]));
        }
    }
    return true;
}

bool draw_zones(Figure *figure, const Request *request) {
    Scene scene;
    bool ok =
        scene_load(&scene, figure, request, OF_SCANS | OF_FIXES) && order_zones(&scene, figure);
    Patches *patches = NEW(Patches, scene.layer_count);
    double reach = 0;
    for (size_t i = 0; ok && i < scene.layer_count; i++) {
        patches_gather(&patches[i], &scene, &scene.layers[i], PLACE_LIMIT);
        reach = fmax(reach, patches[i].reach);
    }
    SiteMap map;
    ok = ok && map_start(&map, figure, &scene, scene.layer_count, OVERHANG * reach);
    bool divided = false;
    for (size_t i = 0; i < scene.layer_count; i++) {
        divided |= ok && paint_zones(&map, &scene.layers[i], &patches[i]);
        patches_free(&patches[i]);
    }
    if (divided) {
        figure_key(figure, (Pen){.colour = INK, .mark = RING, .radius = 4.5},
                   "a place's second zone");
    }
    free(patches);
    scene_free(&scene);
    return ok;
}
