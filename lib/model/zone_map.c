#include "model/zone_map.h"

#include "steps/survey_point.h"
#include "stream/pack.h"

typedef struct {
    size_t point, zone;
} Pair;

bool zones_are_clusters(const Head *head) {
    return head_fitted(head, "kmeans") != NULL;
}

void zone_tally_add(ZoneTally *tally, const Labels *labels) {
    if (!is_at_point(labels) || !has_label(labels, FIELD_ZONE)) {
        return;
    }
    const Pair pair = {names_add(&tally->points, labels_key(&tally->key, labels, POINT_FIELDS)),
                       names_add(&tally->zones, labels->zone)};
    const size_t known = tally->pairs.count;
    const size_t index = names_add(&tally->pairs, (Text){(const char *)&pair, sizeof pair});
    RESERVE(tally->counts, tally->capacity, index + 1);
    tally->counts[index] = index == known ? 1 : tally->counts[index] + 1;
}

void zone_tally_pack(Buffer *model, const ZoneTally *tally) {
    size_t *zones = NEW(size_t, tally->points.count), *votes = NEW(size_t, tally->points.count);
    for (size_t i = 0; i < tally->pairs.count; i++) {
        Pair pair;
        memcpy(&pair, tally->pairs.items[i].data, sizeof pair);
        if (tally->counts[i] > votes[pair.point]) {
            votes[pair.point] = tally->counts[i];
            zones[pair.point] = pair.zone;
        }
    }
    Map map = map_begin_record(model, "zones");
    pack_array(map_key(&map, "points"), tally->points.count);
    for (size_t point = 0; point < tally->points.count; point++) {
        buffer_append_text(model, tally->points.items[point]);
    }
    pack_array(map_key(&map, "zones"), tally->points.count);
    for (size_t point = 0; point < tally->points.count; point++) {
        pack_text(model, tally->zones.items[zones[point]]);
    }
    free(zones);
    free(votes);
}

void zone_tally_free(ZoneTally *tally) {
    names_free(&tally->points);
    names_free(&tally->zones);
    names_free(&tally->pairs);
    free(tally->counts);
    buffer_free(&tally->key);
}

bool zone_map_load(ZoneMap *map, const ModelFile *file) {
    const Value *part = model_file_part(file, "zones", 0);
    const Value *points = value_find(part, "points"), *zones = value_find(part, "zones");
    map->is_present = part != NULL;
    map->count = value_count(points);
    map->points = NEW(Labels, map->count);
    for (size_t i = 0; i < map->count; i++) {
        const Text zone = value_text(value_at(zones, i));
        if (!text_is_utf8(zone) || !value_labels(value_at(points, i), &map->points[i]) ||
            zone.size == 0) {
            return fail("the model's map of zones is damaged; train it again");
        }
        label_set_text(&map->points[i], FIELD_ZONE, zone);
    }
    return true;
}

// Coordinates decide, since two surveys may use the same names for different points.
static double remoteness(const Labels *point, const Labels *truth) {
    if (has_position(point) && has_position(truth)) {
        return point_distance(point, truth);
    }
    const bool named = (point->has & truth->has & BIT(FIELD_POINT)) != 0;
    return named && text_equals(point->point, truth->point) ? 0 : INFINITY;
}

void zone_map_fill(const ZoneMap *map, Labels *truth) {
    if (!map->is_present) {
        return;
    }
    Labels nearest[2] = {{0}}; // on the scan's floor, and on another
    double distances[2] = {INFINITY, INFINITY};
    for (size_t i = 0; i < map->count && is_at_point(truth); i++) {
        const Labels *point = &map->points[i];
        const double distance = remoteness(point, truth);
        const size_t other = has_label(truth, FIELD_FLOOR) && truth->floor != point->floor;
        if (distance < distances[other]) {
            distances[other] = distance;
            nearest[other] = *point;
        }
    }
    labels_copy(truth, &nearest[isinf(distances[0]) ? 1 : 0], BIT(FIELD_ZONE));
}

void zone_map_free(ZoneMap *map) {
    free(map->points);
}
