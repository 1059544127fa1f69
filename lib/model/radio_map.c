#include "model/radio_map.h"

#include "math/arrays.h"
#include "math/threads.h"

#define TAIL 12.0F        // degrees of freedom of the Student's t that readings scatter by
#define OFFSET_TAIL 2.0F  // most devices are like the survey's, and a few are far off
#define OFFSET_REACH 2.5F // in deviations; a reading further off says no more about the offset
#define LOUD_GAIN 0.02F   // per dB: the stronger readings of a scan say more about the place
#define WARMTH 1.8F
#define LIKELY_HEARD 0.4F

// Of a scan's misfit.
#define OFFSET_DOUBT 3.0F  // in readings: how many it takes to believe half of an offset
#define STRAY_WEIGHT 0.8F  // of an anchor that is seldom heard there
#define STRAY_BASE 0.3F    // of it for one as faint as expected, which a keener receiver might hear
#define CLEAR_STRAY 15.0F  // dB louder add the whole weight
#define WORST_READING 2.5F // so that one moved anchor does not make a scan strange
#define FEW_CLUES 2.0F

size_t radio_map_stride(size_t place_count) {
    return round_up(place_count, MATCH_BLOCK);
}

void radio_map_set_scoring(RadioMap *map, MapScoring scoring) {
    enum { CODES = UINT8_MAX + 1 };
    float evidence[CODES], silence[CODES];
    for (size_t code = 0; code < CODES; code++) {
        const float chance = chance_of_code((uint8_t)code);
        silence[code] = (float)scoring.absence * log1pf(-chance);
        evidence[code] = (float)scoring.presence * logf(chance) - silence[code];
    }
    map->scoring = scoring;
    map->evidence_step = fmaxf((evidence[UINT8_MAX] - evidence[0]) / UINT8_MAX, 1e-6F);
    uint8_t coded[CODES];
    for (size_t code = 0; code < CODES; code++) {
        coded[code] = (uint8_t)lrintf((evidence[code] - evidence[0]) / map->evidence_step);
    }
    const Norm *norm = map->frame.norm;
    memcpy(map->silence, map->priors, map->places.count * sizeof(float));
    for (size_t anchor = 0; anchor < norm->anchors.count; anchor++) {
        const uint8_t *chances = map->chances + anchor * map->stride;
        uint8_t *row = map->evidence + anchor * map->stride;
        for (size_t place = 0; !norm->ignored[anchor] && place < map->places.count; place++) {
            row[place] = coded[chances[place]];
            map->silence[place] += silence[chances[place]];
        }
    }
}

static bool load_tables(RadioMap *map, const Value *part) {
    const size_t anchors = map->frame.norm->anchors.count;
    Text levels = {0}, chances = {0};
    if (!get_bin(part, "levels", &levels) || !get_bin(part, "chances", &chances) ||
        !get_new_floats(part, "priors", &map->priors, map->places.count)) {
        return false;
    }
    map->stride = radio_map_stride(map->places.count);
    if (levels.size != (uint64_t)anchors * map->stride || chances.size != levels.size) {
        return fail("its tables do not fit the anchors");
    }
    map->levels = (const uint8_t *)levels.data;
    map->chances = (const uint8_t *)chances.data;
    map->evidence = allocate_aligned(levels.size, 1);
    map->silence = allocate_aligned(map->stride, sizeof(float));
    return true;
}

static bool get_within(const Value *part, const char *key, double lowest, double *number) {
    return get_number(part, key, number) &&
           ((*number >= lowest && *number < 1e6) || fail("its %s is damaged", key));
}

static bool load(const Value *part, const Frame *frame, void **state) {
    RadioMap *map = *state = NEW(RadioMap, 1);
    map->frame = *frame;
    if (frame->norm == NULL) {
        return fail("it needs rssi-norm");
    }
    MapScoring scoring = {0};
    map->power_offsets = NEW(double, frame->norm->level_count);
    if (!places_load(&map->places, value_find(part, "places"), frame->site) ||
        !get_doubles(part, "power_offsets", map->power_offsets, frame->norm->level_count) ||
        !get_within(part, "variance", 1, &map->variance) ||
        !get_within(part, "offset", 0.01, &scoring.offset) ||
        !get_within(part, "redundancy", 0, &scoring.redundancy) ||
        !get_within(part, "presence", 0, &scoring.presence) ||
        !get_within(part, "absence", 0, &scoring.absence) || !load_tables(map, part)) {
        return false;
    }
    radio_map_set_scoring(map, scoring);
    return true;
}

// The kernel works in the steps of the table, not in dB.
static size_t list_clues(const RadioMap *map, const Fingerprint *print, Clue *clues) {
    size_t count = 0;
    float sum = 0;
    for (size_t i = 0; i < print->count; i++) {
        const Heard heard = print->heard[i];
        if (!map->frame.norm->ignored[heard.anchor]) {
            clues[count] =
                (Clue){(heard.strength - (float)map->power_offsets[print->level]) / LEVEL_STEP,
                       LEVEL_STEP * LEVEL_STEP / (TAIL * (float)map->variance),
                       heard.anchor * map->stride};
            sum += clues[count++].level;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const float louder = LEVEL_STEP * (clues[i].level - sum / (float)count);
        clues[i].sharpness *= expf(LOUD_GAIN * louder);
    }
    return count;
}

// Only what was heard counts, and not its level as a whole: anchors die and devices differ, and
// neither makes a place strange.
static float misfit_at(const RadioMap *map, const Match *match, size_t place) {
    const Clue *const end = match->clues + match->count;
    float offset = 0, misfit = 0;
    for (const Clue *clue = match->clues; clue < end; clue++) {
        offset += clue->level - (float)map->levels[clue->row + place];
    }
    offset /= (float)match->count + OFFSET_DOUBT;
    for (const Clue *clue = match->clues; clue < end; clue++) {
        const float residual = clue->level - (float)map->levels[clue->row + place] - offset;
        const float own = match->misfit_weight * log1pf(residual * residual * clue->sharpness);
        const float clear = STRAY_BASE + LEVEL_STEP * residual / CLEAR_STRAY;
        const float stray = -STRAY_WEIGHT * logf(chance_of_code(map->chances[clue->row + place]));
        misfit += (own < WORST_READING ? own : WORST_READING) + (clear > 1   ? stray
                                                                 : clear > 0 ? clear * stray
                                                                             : 0);
    }
    return misfit / ((float)match->count + FEW_CLUES);
}

// Also sets the novelty and any scores of `opinion`, unless that is NULL.
static void weigh(const RadioMap *map, const Fingerprint *print, float *probabilities,
                  Opinion *opinion) {
    static _Thread_local Scratch clue_room, total_room;
    Clue *clues = scratch_reserve(&clue_room, print->count + 1, sizeof *clues);
    float *totals = scratch_reserve(&total_room, map->stride, sizeof(float));
    const size_t count = list_clues(map, print, clues);
    const float offset = (float)map->scoring.offset / LEVEL_STEP;
    float precision = 1 / (TAIL * offset * offset);
    for (size_t i = 0; i < count; i++) {
        precision += clues[i].sharpness;
    }
    const Match match = {
        clues,
        count,
        map->stride,
        map->levels,
        map->evidence,
        map->silence,
        map->evidence_step,
        .reach = OFFSET_REACH * sqrtf((float)map->variance) / LEVEL_STEP,
        .shrink = 1 / precision,
        .offset_sharpness = 1 / (OFFSET_TAIL * offset * offset),
        .offset_weight = (OFFSET_TAIL + 1) / 2,
        .misfit_weight = (TAIL + 1) / 2,
    };
    const size_t places = map->places.count;
    const float warmth = WARMTH / (1 + (float)map->scoring.redundancy * (float)count);
    kernels->place->score(&match, totals);
    for (size_t place = 0; place < places; place++) {
        probabilities[place] = warmth * totals[place];
    }
    floats_softmax(probabilities, probabilities, places);
    if (opinion == NULL) {
        return;
    }
    opinion->novelty = misfit_at(map, &match, floats_largest(totals, places));
    for (size_t place = 0; opinion->scores != NULL && place < places; place++) {
        opinion->scores[place] = warmth * (totals[place] - map->priors[place]);
    }
}

void radio_map_weigh(const RadioMap *map, const Fingerprint *print, float *probabilities) {
    weigh(map, print, probabilities, NULL);
}

void radio_map_expect(const RadioMap *map, const float *probabilities, size_t anchor,
                      float *strength, float *chance) {
    const uint8_t *levels = map->levels + anchor * map->stride;
    const uint8_t *chances = map->chances + anchor * map->stride;
    const float negligible = 0.01F / (float)map->places.count;
    float level = 0, heard = 0;
    for (size_t place = 0; place < map->places.count; place++) {
        if (probabilities[place] > negligible) {
            const float share = probabilities[place] * chance_of_code(chances[place]);
            level += share * (float)levels[place];
            heard += share;
        }
    }
    *strength = heard > 0 ? LEVEL_STEP * level / heard : 0;
    *chance = heard;
}

static float *probability_room(const RadioMap *map) {
    static _Thread_local Scratch scratch;
    return scratch_reserve(&scratch, map->stride, sizeof(float));
}

size_t radio_map_fill_ignored(const RadioMap *map, const Fingerprint *print, Heard *added) {
    const Norm *norm = map->frame.norm;
    float *probabilities = probability_room(map);
    radio_map_weigh(map, print, probabilities);
    size_t count = 0;
    for (size_t anchor = 0; anchor < norm->anchors.count; anchor++) {
        float strength = 0, chance = 0;
        if (norm->ignored[anchor]) {
            radio_map_expect(map, probabilities, anchor, &strength, &chance);
        }
        if (chance > LIKELY_HEARD) {
            strength += (float)map->power_offsets[print->level];
            added[count++] = (Heard){(uint32_t)anchor, fmaxf(strength, 1)};
        }
    }
    return count;
}

static void opine(const void *state, const Queries *queries, Opinion *opinions) {
    const RadioMap *map = state;
    float *probabilities = probability_room(map);
    for (size_t i = 0; i < queries->count; i++) {
        weigh(map, &queries->prints[i], probabilities, &opinions[i]);
        places_decode(&map->places, map->frame.site, probabilities, &opinions[i]);
    }
}

static void release(void *state) {
    RadioMap *map = state;
    places_free(&map->places);
    free(map->power_offsets);
    free(map->priors);
    free(map->evidence);
    free(map->silence);
    free(map);
}

const MemberKind radio_map_member = {"radio-map", load, opine, release};
