#include "model/site.h"

Spot site_spot(const Site *site, const Labels *labels) {
    const Labels *origin = &site->centroid;
    if (!has_position(origin)) {
        return (Spot){0};
    }
    return (Spot){(float)((labels->x - origin->x) / site->unit),
                  (float)((labels->y - origin->y) / site->unit),
                  has_label(origin, FIELD_Z) ? (float)((labels->z - origin->z) / site->unit) : 0};
}

void site_place(const Site *site, Spot spot, Labels *labels) {
    const Labels *origin = &site->centroid;
    labels->x = origin->x + site->unit * spot.x;
    labels->y = origin->y + site->unit * spot.y;
    labels->z = has_label(origin, FIELD_Z) ? origin->z + site->unit * spot.z : 0;
    labels->has |= origin->has & POSITION_FIELDS;
}

void site_pack(Buffer *model, const Site *site) {
    Map part = map_begin_record(model, "site");
    pack_labels(map_key(&part, "centroid"), &site->centroid);
    pack_double(map_key(&part, "unit"), site->unit);
    pack_bool(map_key(&part, "regresses"), site->regresses);
    pack_array(map_key(&part, "areas"), site->area_count);
    for (size_t i = 0; i < site->area_count; i++) {
        pack_labels(model, &site->areas[i]);
    }
}

bool site_load(Site *site, const Value *part) {
    const Value *areas = value_find(part, "areas");
    site->regresses = value_is_true(value_find(part, "regresses"));
    if (!value_labels(value_find(part, "centroid"), &site->centroid) ||
        !get_number(part, "unit", &site->unit)) {
        return false;
    }
    if (value_count(areas) == 0 || value_count(areas) > AREA_LIMIT ||
        !(site->unit > 0 && site->unit < LABEL_NUMBER_LIMIT) ||
        (site->regresses && !has_position(&site->centroid))) {
        return fail("the site is damaged");
    }
    site->area_count = value_count(areas);
    site->areas = NEW(Labels, site->area_count);
    for (size_t i = 0; i < site->area_count; i++) {
        if (!value_labels(value_at(areas, i), &site->areas[i])) {
            return false;
        }
        site->areas[i].has &= PLACE_FIELDS;
    }
    return true;
}

void site_free(Site *site) {
    free(site->areas);
    *site = (Site){0};
}
