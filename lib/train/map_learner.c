#include "model/radio_map.h"
#include "train/atlas.h"
#include "train/learners.h"

#define HIGHEST_CHANCE 0.95F
#define MAP_VARIANCE 18.0F // dB squared: the map's own error
#define SCATTER_SHARE 0.3F // of the variance within cells

static const MapScoring scorings[] = {
    {4, 0.06, 0.65, 0.35}, {4, 0.015, 0.65, 0.35}, {4, 0.25, 0.65, 0.35},
    {4, 0.06, 1, 0.2},     {4, 0.25, 1.2, 0.8},    {7, 0.06, 0.65, 0.35},
};

static uint8_t byte_of(float value) {
    return value > 255 ? 255 : value > 0 ? (uint8_t)value : 0;
}

static void pack_tables(const Atlas *atlas, const size_t *origins, Map *member) {
    const size_t count = atlas->places.count, stride = radio_map_stride(count);
    const size_t size = atlas->tally.anchors * stride;
    uint8_t *levels = NEW(uint8_t, 2 * size);
    uint8_t *chances = levels + size;
    float *priors = NEW(float, count);
    for (size_t place = 0; place < count; place++) {
        priors[place] = logf(atlas->shares[origins[place]]);
        for (size_t anchor = 0; anchor < atlas->tally.anchors; anchor++) {
            const Signal signal = atlas_signals(atlas, origins[place])[anchor];
            const float chance = fminf(fmaxf(signal.chance, LOWEST_CHANCE), HIGHEST_CHANCE);
            levels[anchor * stride + place] = byte_of(signal.level / LEVEL_STEP + 0.5F);
            chances[anchor * stride + place] = byte_of(256 * sqrtf(chance));
        }
    }
    pack_size(map_key(member, "parameters"), 2 * size);
    pack_floats(map_key(member, "priors"), priors, count);
    pack_bin(map_key(member, "levels"), levels, size);
    pack_bin(map_key(member, "chances"), chances, size);
    free(priors);
    free(levels);
}

static void vary(void *state, size_t variant) {
    radio_map_set_scoring(state, scorings[variant]);
}

static void pack_scoring(MapScoring scoring, Map *member) {
    pack_double(map_key(member, "offset"), scoring.offset);
    pack_double(map_key(member, "redundancy"), scoring.redundancy);
    pack_double(map_key(member, "presence"), scoring.presence);
    pack_double(map_key(member, "absence"), scoring.absence);
}

static bool fit(const Learner *learner, Lesson *lesson, Map *member) {
    (void)learner;
    Atlas atlas;
    atlas_draw(&atlas, lesson);
    size_t *origins = places_sort(&atlas.places, &lesson->survey->site);
    places_pack(map_key(member, "places"), &atlas.places);
    pack_doubles(map_key(member, "power_offsets"), atlas.tally.power_offsets,
                 lesson->survey->frame.norm->level_count);
    pack_double(map_key(member, "variance"), MAP_VARIANCE + SCATTER_SHARE * atlas.tally.variance);
    pack_scoring(scorings[lesson->variant], member);
    pack_tables(&atlas, origins, member);
    free(origins);
    atlas_free(&atlas);
    return true;
}

Learner radio_map_learner(void) {
    return (Learner){"radio map",  &radio_map_member, fit, .variant_count = COUNT_OF(scorings),
                     .vary = vary, .copies = 1};
}
