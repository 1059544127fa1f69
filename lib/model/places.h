// The places that a member spreads its belief over, and the opinion that such a belief amounts to.
#pragma once

#include "model/member.h"

enum { VOTE_LIMIT = 256 };

// A zeroed Places is empty and ready.
typedef struct {
    Spot *spots;
    uint32_t *areas;
    size_t count, spot_capacity, area_capacity;
    float pitch;    // the usual distance between neighbours
    float *columns; // once loaded: every x, then every y, then every z
} Places;

typedef struct {
    uint32_t place;
    float weight;
} Vote;

static inline int64_t places_floor(const Places *places, const Site *site, size_t place) {
    return site->areas[places->areas[place]].floor;
}

void places_add(Places *places, Spot spot, size_t area);

// Puts neighbours together, which makes answering faster. Returns where each place came from.
size_t *places_sort(Places *places, const Site *site);

void places_pack(Buffer *out, const Places *places);
bool places_load(Places *places, const Value *packed, const Site *site);
void places_free(Places *places);

// Answers the weighted mean of the votes.
void places_count_votes(const Places *places, const Site *site, const Vote *votes, size_t count,
                        Opinion *opinion);

// Answers the geometric median of one probability per place, which has the least expected error
// and does not fall between two likely places.
void places_decode(const Places *places, const Site *site, const float *probabilities,
                   Opinion *opinion);
