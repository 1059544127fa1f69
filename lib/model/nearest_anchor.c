// The baseline that answers the place of the loudest anchor.
#include "model/places.h"

typedef struct {
    Frame frame;
    Places places; // one for each anchor
} NearestAnchor;

static bool load(const Value *part, const Frame *frame, void **state) {
    NearestAnchor *nearest = *state = NEW(NearestAnchor, 1);
    nearest->frame = *frame;
    return places_load(&nearest->places, value_find(part, "places"), frame->site) &&
           ((frame->norm != NULL && nearest->places.count == frame->norm->anchors.count) ||
            fail("its anchors are not those of rssi-norm"));
}

static void opine(const void *state, const Queries *queries, Opinion *opinions) {
    const NearestAnchor *nearest = state;
    for (size_t i = 0; i < queries->count; i++) {
        const Fingerprint *print = &queries->prints[i];
        Heard loudest = {0};
        for (size_t j = 0; j < print->count; j++) {
            const Heard heard = print->heard[j];
            if (heard.strength > loudest.strength ||
                (heard.strength == loudest.strength && heard.anchor < loudest.anchor)) {
                loudest = heard;
            }
        }
        const Vote vote = {loudest.anchor, 1};
        places_count_votes(&nearest->places, nearest->frame.site, &vote, 1, &opinions[i]);
        opinions[i].novelty = 0;
    }
}

static void release(void *state) {
    NearestAnchor *nearest = state;
    places_free(&nearest->places);
    free(nearest);
}

const MemberKind nearest_anchor_member = {"nearest", load, opine, release};
