#include "steps/whereabouts.h"

#include <math.h>

static double distance_between(const Labels *a, const Labels *b) {
    return a->x == b->x && a->y == b->y && a->z == b->z
               ? 0
               : hypot(hypot(a->x - b->x, a->y - b->y), a->z - b->z);
}

bool whereabouts_is_elsewhere(const Whereabouts *where, const Labels *now, double metres_per_unit,
                              double rest) {
    const Labels *before = &where->labels;
    if (((before->has ^ now->has) & (PLACE_FIELDS | BIT(FIELD_SERIES))) != 0 ||
        before->series != now->series || before->floor != now->floor ||
        !text_equals(before->point, now->point) || !text_equals(before->zone, now->zone)) {
        return true;
    }
    const double metres = distance_between(before, now) * metres_per_unit;
    const double seconds = fabs(now->t - before->t);
    if (where->packets_here < 2) {
        return metres > 3 + 50 * seconds; // generous, since the unit may be a pixel
    }
    const bool has_rested = !has_label(now, FIELD_T) || before->t - where->arrived_at >= rest;
    return metres > (has_rested ? 0 : 0.3 + 3 * seconds);
}

void whereabouts_arrive(Whereabouts *where, const Labels *now, Text device) {
    whereabouts_free(where);
    *where = (Whereabouts){*now, .arrived_at = now->t};
    where->labels.device = device;
    where->labels.point.data = now->point.size > 0 ? text_copy(now->point) : NULL;
    where->labels.zone.data = now->zone.size > 0 ? text_copy(now->zone) : NULL;
}

void whereabouts_follow(Whereabouts *where, const Labels *now) {
    if (distance_between(&where->labels, now) > 0) {
        where->arrived_at = now->t;
        where->packets_here = 0;
    }
    where->packets_here++;
    labels_copy(&where->labels, now, POSITION_FIELDS | BIT(FIELD_T));
}

void whereabouts_free(Whereabouts *where) {
    free((char *)where->labels.point.data);
    free((char *)where->labels.zone.data);
}
