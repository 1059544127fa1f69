#include "model/radio_map.h"

#include "math/arrays.h"
#include "math/threads.h"

enum { BLOCK = 16, ANCHORS_PER_LOG = 8 };

#define TAIL 5 // degrees of freedom of the Student's t that readings scatter by

void radio_map_set_scoring(RadioMap *map, MapScoring scoring) {
    map->scoring = scoring;
    float evidence[256];
    float silence[256];
    for (int code = 0; code < 256; code++) {
        const float chance = chance_of_code((uint8_t)code);
        silence[code] = (float)scoring.absence * log1pf(-chance);
        evidence[code] = (float)scoring.presence * logf(chance) - silence[code];
    }
    const size_t count = map->places.count;
    memset(map->silence, 0, map->stride * sizeof(float));
    memset(map->crowding, 0, map->stride * sizeof(float));
    for (size_t anchor = 0; anchor < map->frame.norm->anchors.count; anchor++) {
        const uint8_t *chances = map->chances + anchor * count;
        for (size_t place = 0; !map->frame.norm->ignored[anchor] && place < count; place++) {
            map->evidence[anchor * map->stride + place] = evidence[chances[place]];
            map->silence[place] += silence[chances[place]];
            map->crowding[place] += chance_of_code(chances[place]);
        }
    }
    for (size_t place = 0; place < count; place++) {
        map->crowding[place] = logf(map->crowding[place] + 1e-3F);
    }
}

static bool load_tables(RadioMap *map, const Value *part) {
    const size_t anchors = map->frame.norm->anchors.count;
    const size_t count = map->places.count;
    Text levels = {0};
    Text chances = {0};
    if (!get_bin(part, "levels", &levels) || !get_bin(part, "chances", &chances)) {
        return false;
    }
    if (levels.size != (uint64_t)anchors * count || chances.size != levels.size) {
        return fail("its tables do not fit the anchors");
    }
    map->stride = round_up(count, BLOCK);
    map->chances = (const uint8_t *)chances.data;
    map->levels = allocate_aligned(anchors * map->stride, sizeof(float));
    map->evidence = allocate_aligned(anchors * map->stride, sizeof(float));
    map->silence = allocate_aligned(map->stride, sizeof(float));
    map->crowding = allocate_aligned(map->stride, sizeof(float));
    for (size_t anchor = 0; anchor < anchors; anchor++) {
        for (size_t place = 0; place < count; place++) {
            map->levels[anchor * map->stride + place] =
                LEVEL_STEP * (float)(uint8_t)levels.data[anchor * count + place];
        }
    }
    return true;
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
        !get_number(part, "variance", &map->variance) ||
        !get_number(part, "offset", &scoring.offset) ||
        !get_number(part, "redundancy", &scoring.redundancy) ||
        !get_number(part, "presence", &scoring.presence) ||
        !get_number(part, "absence", &scoring.absence) || !load_tables(map, part)) {
        return false;
    }
    radio_map_set_scoring(map, scoring);
    return true;
}

// Good to 1e-3 for positive normal numbers, and plain enough for the compiler to vectorise.
static inline float quick_log(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const float exponent = (float)((bits >> 23) - 127);
    bits = (bits & 0x7FFFFF) | 0x3F800000;
    memcpy(&value, &bits, sizeof bits);
    const float m = value - 1;
    return 0.693147F * exponent + m * (0.987453F + m * (-0.408407F + m * 0.114635F));
}

typedef struct {
    float strength, sharpness;
    size_t row;
} Clue;

// Scores BLOCK places. Each gets the device offset that suits it best, then the readings are
// judged.
static void score_block(const RadioMap *map, const Clue *clues, size_t count, size_t first,
                        float *restrict scores, float *restrict misfits) {
    const float variance = (float)map->variance;
    const float offset_variance = (float)(map->scoring.offset * map->scoring.offset);
    const float reach = 2.5F * sqrtf(variance);
    float offsets[BLOCK] = {0};
    float sums[BLOCK] = {0};
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        const float *levels = map->levels + clues[i].row + first;
        const float *evidence = map->evidence + clues[i].row + first;
        for (size_t j = 0; j < BLOCK; j++) {
            float residual = clues[i].strength - levels[j];
            residual = residual < reach ? residual : reach;
            residual = residual > -reach ? residual : -reach;
            offsets[j] += residual * clues[i].sharpness;
            sums[j] += evidence[j];
        }
        total += clues[i].sharpness;
    }
    const float shrink = 1 / (total + 1 / (TAIL * offset_variance));
    const float crowd = 0 * (float)count;
    const float otail = 100;
    for (size_t j = 0; j < BLOCK; j++) {
        offsets[j] *= shrink;
        misfits[j] = 0;
        scores[j] =
            map->silence[first + j] + sums[j] - crowd * map->crowding[first + j] -
            0.5F * (otail + 1) * quick_log(1 + offsets[j] * offsets[j] / (offset_variance * otail));
    }
    const float skew = 0;
    for (size_t start = 0; start < count; start += ANCHORS_PER_LOG) {
        float products[BLOCK];
        for (size_t j = 0; j < BLOCK; j++) {
            products[j] = 1;
        }
        for (size_t i = start; i < smaller(count, start + ANCHORS_PER_LOG); i++) {
            const float *levels = map->levels + clues[i].row + first;
            for (size_t j = 0; j < BLOCK; j++) {
                float residual = clues[i].strength - levels[j] - offsets[j];
                residual += skew * fabsf(residual);
                products[j] *= 1 + residual * residual * clues[i].sharpness;
            }
        }
        for (size_t j = 0; j < BLOCK; j++) {
            misfits[j] += quick_log(products[j]);
        }
    }
    const float tail = TAIL;
    for (size_t j = 0; j < BLOCK; j++) {
        scores[j] -= 0.5F * (tail + 1) * misfits[j];
    }
}

float radio_map_weigh(const RadioMap *map, const Fingerprint *print, float *probabilities) {
    static _Thread_local Scratch clue_room, misfit_room;
    Clue *clues = scratch_reserve(&clue_room, print->count + 1, sizeof *clues);
    float *misfits = scratch_reserve(&misfit_room, map->stride, sizeof(float));
    size_t count = 0;
    float mean = 0;
    for (size_t i = 0; i < print->count; i++) {
        const Heard heard = print->heard[i];
        if (!map->frame.norm->ignored[heard.anchor]) {
            clues[count++] = (Clue){heard.strength - (float)map->power_offsets[print->level],
                                    1 / (TAIL * (float)map->variance), heard.anchor * map->stride};
            mean += clues[count - 1].strength;
        }
    }
    for (size_t i = 0; i < count; i++) {
        clues[i].sharpness *= expf(0 * (clues[i].strength - mean / (float)count));
    }
    for (size_t first = 0; first < map->stride; first += BLOCK) {
        score_block(map, clues, count, first, probabilities + first, misfits + first);
    }
    const float warmth = 1 / (1 + (float)map->scoring.redundancy * (float)count);
    floats_blend(probabilities, warmth, 0, probabilities, map->places.count);
    floats_softmax(probabilities, probabilities, map->places.count);
    return floats_dot(probabilities, misfits, map->places.count) / (float)(count + 2);
}

void radio_map_expect(const RadioMap *map, const float *probabilities, size_t anchor,
                      float *strength, float *chance) {
    const size_t count = map->places.count;
    *strength = floats_dot(probabilities, map->levels + anchor * map->stride, count);
    *chance = 0;
    for (size_t place = 0; place < count; place++) {
        *chance += probabilities[place] * chance_of_code(map->chances[anchor * count + place]);
    }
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
        float strength = 0;
        float chance = 0;
        if (norm->ignored[anchor]) {
            radio_map_expect(map, probabilities, anchor, &strength, &chance);
        }
        if (chance > 0.4F) {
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
        opinions[i].novelty = radio_map_weigh(map, &queries->prints[i], probabilities);
        places_decode(&map->places, map->frame.site, probabilities, &opinions[i]);
    }
}

static void release(void *state) {
    RadioMap *map = state;
    places_free(&map->places);
    free(map->power_offsets);
    free(map->levels);
    free(map->evidence);
    free(map->silence);
    free(map->crowding);
    free(map);
}

const MemberKind radio_map_member = {"radio-map", load, opine, release};
