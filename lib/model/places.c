#include "model/places.h"

#include "math/threads.h"

enum { MEDIAN_STEPS = 4, PLACE_LIMIT = 1 << 22 };

#define NEGLIGIBLE_SHARE 0.02F // of what each place would have if all were equally likely

void places_add(Places *places, Spot spot, size_t area) {
    RESERVE(places->spots, places->spot_capacity, places->count + 1);
    RESERVE(places->areas, places->area_capacity, places->count + 1);
    places->spots[places->count] = spot;
    places->areas[places->count++] = (uint32_t)area;
}

void places_pack(Buffer *out, const Places *places) {
    Map map = map_begin(out);
    pack_size(map_key(&map, "count"), places->count);
    pack_double(map_key(&map, "pitch"), places->pitch);
    pack_bin(map_key(&map, "spots"), places->spots, places->count * sizeof(Spot));
    pack_bin(map_key(&map, "areas"), places->areas, places->count * sizeof(uint32_t));
}

bool places_load(Places *places, const Value *packed, const Site *site) {
    size_t count = 0;
    double pitch = 0;
    float *coordinates = NULL;
    const bool ok = get_size(packed, "count", 1, PLACE_LIMIT, &count) &&
                    get_number(packed, "pitch", &pitch) &&
                    get_new_floats(packed, "spots", &coordinates, 3 * count) &&
                    get_new_indexes(packed, "areas", &places->areas, count, site->area_count);
    places->spots = (Spot *)coordinates;
    places->count = count;
    places->pitch = (float)fmax(1e-6, fmin(pitch, 1e6));
    return ok;
}

void places_free(Places *places) {
    free(places->spots);
    free(places->areas);
    *places = (Places){0};
}

// One step of Weiszfeld's method, softened so that it does not stick to a single place.
static Spot pull(const Places *places, const Vote *votes, size_t count, const Spot *from) {
    const float softness = 0.25F * places->pitch * places->pitch;
    Spot sum = {0};
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        const Spot spot = places->spots[votes[i].place];
        const float weight =
            from == NULL ? votes[i].weight
                         : votes[i].weight / sqrtf(spot_squared_distance(spot, *from) + softness);
        sum = (Spot){sum.x + weight * spot.x, sum.y + weight * spot.y, sum.z + weight * spot.z};
        total += weight;
    }
    return (Spot){sum.x / total, sum.y / total, sum.z / total};
}

void places_count_votes(const Places *places, const Site *site, const Vote *votes, size_t count,
                        size_t steps, Opinion *opinion) {
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        total += votes[i].weight;
    }
    opinion->has_areas = total > 0 && isfinite(total);
    opinion->has_spot = opinion->has_areas && has_position(&site->centroid);
    opinion->spread = 0;
    memset(opinion->areas, 0, site->area_count * sizeof(float));
    for (size_t i = 0; opinion->has_areas && i < count; i++) {
        opinion->areas[places->areas[votes[i].place]] += votes[i].weight / total;
    }
    if (!opinion->has_spot) {
        return;
    }
    opinion->spot = pull(places, votes, count, NULL);
    for (size_t step = 0; step < steps; step++) {
        opinion->spot = pull(places, votes, count, &opinion->spot);
    }
    for (size_t i = 0; i < count; i++) {
        opinion->spread +=
            votes[i].weight / total * spot_distance(places->spots[votes[i].place], opinion->spot);
    }
}

void places_decode(const Places *places, const Site *site, const float *probabilities,
                   Opinion *opinion) {
    static _Thread_local Scratch scratch;
    Vote *votes = scratch_reserve(&scratch, places->count, sizeof *votes);
    const float negligible = NEGLIGIBLE_SHARE / (float)places->count;
    size_t count = 0;
    for (size_t i = 0; i < places->count; i++) {
        votes[count] = (Vote){(uint32_t)i, probabilities[i]};
        count += probabilities[i] > negligible;
    }
    places_count_votes(places, site, votes, count, (size_t)MEDIAN_STEPS, opinion);
}
