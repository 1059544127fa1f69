#include "model/places.h"

#include "math/arrays.h"
#include "math/matrix.h"
#include "math/threads.h"

enum { MEDIAN_STEPS = 2, PLACE_LIMIT = 1 << 22 };

#define SOFTNESS 0.25F // in pitches squared

#define NEGLIGIBLE_SHARE 0.02F // of what each place would have if all were equally likely

void places_add(Places *places, Spot spot, size_t area) {
    RESERVE(places->spots, places->spot_capacity, places->count + 1);
    RESERVE(places->areas, places->area_capacity, places->count + 1);
    places->spots[places->count] = spot;
    places->areas[places->count++] = (uint32_t)area;
}

typedef struct {
    int64_t floor;
    uint32_t curve, area;
    size_t origin;
    Spot spot;
} Ranked;

// Along a Z-order curve. The site's frame holds nearly everything within a few units of its origin.
static uint32_t distance_along_curve(Spot spot) {
    const uint32_t x = (uint32_t)fminf(fmaxf(2048 * (spot.x + 16), 0), UINT16_MAX);
    const uint32_t y = (uint32_t)fminf(fmaxf(2048 * (spot.y + 16), 0), UINT16_MAX);
    uint32_t distance = 0;
    for (uint32_t bit = 0; bit < 16; bit++) {
        distance |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
    }
    return distance;
}

static int compare_ranks(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    if (a->floor != b->floor) {
        return a->floor < b->floor ? -1 : 1;
    }
    return a->curve != b->curve ? (a->curve < b->curve ? -1 : 1) : (a->origin < b->origin ? -1 : 1);
}

size_t *places_sort(Places *places, const Site *site) {
    Ranked *ranked = NEW(Ranked, places->count);
    size_t *origins = NEW(size_t, places->count);
    for (size_t i = 0; i < places->count; i++) {
        const Spot spot = places->spots[i];
        const uint32_t area = places->areas[i];
        ranked[i] = (Ranked){site->areas[area].floor, distance_along_curve(spot), area, i, spot};
    }
    qsort(ranked, places->count, sizeof *ranked, compare_ranks);
    for (size_t i = 0; i < places->count; i++) {
        places->spots[i] = ranked[i].spot;
        places->areas[i] = ranked[i].area;
        origins[i] = ranked[i].origin;
    }
    free(ranked);
    return origins;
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
    if (ok) {
        places->columns = NEW(float, 3 * count);
        matrix_transpose(coordinates, count, 3, places->columns);
    }
    return ok;
}

void places_free(Places *places) {
    free(places->spots);
    free(places->areas);
    free(places->columns);
    *places = (Places){0};
}

static bool start_opinion(const Site *site, float total, Opinion *opinion) {
    opinion->has_areas = total > 0 && isfinite(total);
    opinion->has_spot = opinion->has_areas && has_position(&site->centroid);
    opinion->spread = 0;
    memset(opinion->areas, 0, site->area_count * sizeof(float));
    return opinion->has_areas;
}

static void find_centre(const Cloud *cloud, size_t steps, float pitch, Opinion *opinion) {
    float centre[3];
    opinion->spread = kernels->place->centre(cloud, steps, SOFTNESS * pitch * pitch, centre);
    opinion->spot = (Spot){centre[0], centre[1], centre[2]};
}

void places_count_votes(const Places *places, const Site *site, const Vote *votes, size_t count,
                        Opinion *opinion) {
    float x[VOTE_LIMIT], y[VOTE_LIMIT], z[VOTE_LIMIT], weights[VOTE_LIMIT];
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        const Spot spot = places->spots[votes[i].place];
        x[i] = spot.x;
        y[i] = spot.y;
        z[i] = spot.z;
        total += weights[i] = votes[i].weight;
    }
    if (!start_opinion(site, total, opinion)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        opinion->areas[places->areas[votes[i].place]] += weights[i] / total;
    }
    if (opinion->has_spot) {
        find_centre(&(Cloud){x, y, z, weights, count}, 0, 0, opinion);
    }
}

void places_decode(const Places *places, const Site *site, const float *probabilities,
                   Opinion *opinion) {
    static _Thread_local Scratch scratch, start_room;
    const size_t count = places->count;
    if (!start_opinion(site, floats_sum(probabilities, count), opinion)) {
        return;
    }
    const size_t room = round_up(count, MATCH_BLOCK), lanes = kernels->product->lanes;
    float *x = scratch_reserve(&scratch, 4 * room, sizeof *x);
    uint32_t *starts = scratch_reserve(&start_room, room / lanes, sizeof *starts);
    float *const kept[] = {x, x + room, x + 2 * room, x + 3 * room};
    const float *columns = places->columns;
    const Cloud all = {columns, columns + count, columns + 2 * count, probabilities, count};
    const Cloud likely = {
        kept[0], kept[1], kept[2], kept[3],
        kernels->place->sift(&all, NEGLIGIBLE_SHARE / (float)count, kept, starts)};
    if (site->area_count == 1) {
        opinion->areas[0] = 1;
    }
    for (size_t at = 0; site->area_count > 1 && at < likely.count; at += lanes) {
        const size_t start = starts[at / lanes];
        for (size_t i = 0; i < smaller(lanes, count - start); i++) {
            opinion->areas[places->areas[start + i]] += likely.weights[at + i];
        }
    }
    if (opinion->has_spot) {
        find_centre(&likely, MEDIAN_STEPS, places->pitch, opinion);
    }
}
