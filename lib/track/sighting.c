#include "track/sighting.h"

#include "stream/fix.h"
#include "stream/value.h"

#include <math.h>

enum { AREA_LIMIT = 1 << 16 };

#define NAME_FIELDS (PLACE_FIELDS & ~POSITION_FIELDS)
#define USUAL_RADIUS 4.0     // metres, for a fix that states none
#define USUAL_CONFIDENCE 0.7 // likewise
#define LEAST_CHANCE 0.005   // no single fix rules an area out
#define UNKNOWN_DOUBT 1.5    // widens the radius of a fix that fitted nowhere

static bool add_area(Sighting *sighting, Areas *areas, const Labels *place, double chance) {
    if (!(place->has & NAME_FIELDS)) {
        return true;
    }
    areas->key.size = 0;
    labels_pack(&areas->key, place, NAME_FIELDS);
    const size_t known = areas->keys.count;
    const size_t area = names_add(&areas->keys, buffer_text(&areas->key));
    if (area == known) {
        RESERVE(areas->places, areas->capacity, area + 1);
        areas->places[area] = (Labels){0};
        labels_copy(&areas->places[area], place, PLACE_FIELDS);
        labels_keep(&areas->places[area], &areas->texts);
    }
    odds_add(&sighting->odds, (uint32_t)area, (float)(1 + chance / LEAST_CHANCE));
    return area < AREA_LIMIT || fail("the fixes name more than %d zones or points", AREA_LIMIT);
}

static bool read_sketch(Observation *position, const Value *entry, const Labels *corner,
                        double share, double scale) {
    Text squares = {0};
    double side = 0;
    size_t columns = 0;
    if (!get_bin(entry, "squares", &squares) || !get_number(entry, "side", &side) ||
        !get_size(entry, "columns", 1, SKETCH_SIDE, &columns)) {
        return false;
    }
    position->sketch.x = corner->x * scale;
    position->sketch.y = corner->y * scale;
    position->sketch.side = fmax(side * scale, 1e-9);
    position->sketch.share = share;
    position->sketch.columns = columns;
    position->sketch.rows = smaller(squares.size / columns, SKETCH_SIDE);
    position->sketch.squares = (const uint8_t *)squares.data;
    return true;
}

static bool read_belief(Sighting *sighting, const Record *fix, double scale, Areas *areas) {
    Document belief = {0};
    bool ok = document_parse(&belief, record_value(fix, FIELD_BELIEF));
    for (size_t i = 0; ok && i < value_count(&belief.root); i++) {
        const Value *entry = value_at(&belief.root, i);
        Labels place = {0};
        double chance = 0;
        ok = value_labels(entry, &place) && get_number(entry, "p", &chance);
        chance = fmin(fmax(chance, 0), 1);
        if (ok && value_find(entry, "squares") != NULL) {
            ok = read_sketch(&sighting->position, entry, &place, chance, scale);
        } else if (ok && i < ODDS_LIMIT) {
            ok = add_area(sighting, areas, &place, chance);
        }
    }
    document_free(&belief);
    return ok || fail_at("belief");
}

bool sighting_read(Sighting *sighting, const Record *fix, double metres_per_unit, Areas *areas) {
    const Labels *place = &fix->labels;
    const bool is_unknown = fix->status == STATUS_UNKNOWN;
    const double radius = isnan(fix->radius) ? USUAL_RADIUS : fix->radius * metres_per_unit;
    const double deviation =
        fmin(fmax(radius, 1e-3), 1e6) / RADIUS_PER_DEVIATION * (is_unknown ? UNKNOWN_DOUBT : 1);
    *sighting =
        (Sighting){.has_position = has_position(place),
                   .is_unknown = is_unknown,
                   .position = {place->x * metres_per_unit, place->y * metres_per_unit, deviation}};
    if (record_has(fix, FIELD_BELIEF) && !read_belief(sighting, fix, metres_per_unit, areas)) {
        return false;
    }
    return sighting->odds.count > 0 ||
           add_area(sighting, areas, place,
                    isnan(fix->confidence) ? USUAL_CONFIDENCE : fmin(fix->confidence, 1));
}

void areas_free(Areas *areas) {
    free(areas->places);
    names_free(&areas->keys);
    names_free(&areas->texts);
    buffer_free(&areas->key);
}
