// Finds each anchor's place, for the baseline that answers the loudest one's.
#include "base/anchor.h"
#include "model/places.h"
#include "train/learners.h"

enum { LOUDEST_ROWS = 5 };

typedef struct {
    const Row *rows[LOUDEST_ROWS]; // loudest first
    float strengths[LOUDEST_ROWS];
    size_t count;
} Loudest;

static void offer(Loudest *loudest, const Row *row, float strength) {
    if (loudest->count == LOUDEST_ROWS && strength <= loudest->strengths[LOUDEST_ROWS - 1]) {
        return;
    }
    size_t at = loudest->count < LOUDEST_ROWS ? loudest->count++ : LOUDEST_ROWS - 1;
    for (; at > 0 && loudest->strengths[at - 1] < strength; at--) {
        loudest->strengths[at] = loudest->strengths[at - 1];
        loudest->rows[at] = loudest->rows[at - 1];
    }
    loudest->strengths[at] = strength;
    loudest->rows[at] = row;
}

static void estimate(const Loudest *loudest, Spot *spot, size_t *area) {
    size_t most = 0;
    for (size_t i = 0; i < loudest->count; i++) {
        *spot = spot_between(*spot, loudest->rows[i]->spot, 1 / (float)(i + 1));
        size_t votes = 0;
        for (size_t j = 0; j < loudest->count; j++) {
            votes += loudest->rows[j]->area == loudest->rows[i]->area;
        }
        if (votes > most) {
            most = votes;
            *area = loudest->rows[i]->area;
        }
    }
}

// The area of the survey's nearest row, among those with the anchor's floor and zone if it has
// them.
static void place_as_given(const Lesson *lesson, const Labels *given, Spot *spot, size_t *area) {
    const Spot stated = site_spot(&lesson->survey->site, given);
    *spot = (Spot){stated.x, stated.y, has_label(given, FIELD_Z) ? stated.z : spot->z};
    const int64_t floor =
        has_label(given, FIELD_FLOOR) ? given->floor : lesson->survey->site.areas[*area].floor;
    const bool has_zone = has_label(given, FIELD_ZONE);
    float least = INFINITY;
    for (size_t i = 0; i < lesson->count && (has_zone || lesson->survey->spatial); i++) {
        const Row *row = lesson->rows[i];
        const float distance = spot_squared_distance(row->spot, *spot);
        if (distance < least && row->labels.floor == floor &&
            (!has_zone || text_equals(row->labels.zone, given->zone))) {
            least = distance;
            *area = row->area;
        }
    }
}

static bool fit(const Learner *learner, Lesson *lesson, Map *member) {
    const AnchorFile *file = learner->settings;
    const Names *anchors = &lesson->survey->frame.norm->anchors;
    Loudest *loudest = NEW(Loudest, anchors->count);
    for (size_t i = 0; i < lesson->count; i++) {
        const Fingerprint *print = &lesson->rows[i]->print;
        for (size_t j = 0; j < print->count; j++) {
            offer(&loudest[print->heard[j].anchor], lesson->rows[i], print->heard[j].strength);
        }
    }
    Places places = {.pitch = 1};
    size_t estimated = 0;
    for (size_t anchor = 0; anchor < anchors->count; anchor++) {
        Spot spot = {0};
        size_t area = 0;
        estimate(&loudest[anchor], &spot, &area);
        const size_t listed =
            file == NULL ? NOT_FOUND : anchor_find(&file->names, anchors->items[anchor]);
        if (listed != NOT_FOUND) {
            place_as_given(lesson, &file->places[listed], &spot, &area);
        }
        estimated += listed == NOT_FOUND;
        places_add(&places, spot, area);
    }
    pack_size(map_key(member, "parameters"), 3 * anchors->count);
    pack_size(map_key(member, "estimated"), estimated);
    places_pack(map_key(member, "places"), &places);
    places_free(&places);
    free(loudest);
    return true;
}

Learner nearest_anchor_learner(const AnchorFile *anchors) {
    return (Learner){"nearest anchor", &nearest_anchor_member, fit, anchors, .variant_count = 1};
}
