// The places that a member spreads its belief over, and the opinion that such a belief amounts to.
#pragma once

#include "model/member.h"

// A zeroed Places is empty and ready.
typedef struct {
    Spot *spots;
    uint32_t *areas;
    size_t count, spot_capacity, area_capacity;
    float pitch; // the usual distance between neighbours
} Places;

typedef struct {
    uint32_t place;
    float weight;
} Vote;

void places_add(Places *places, Spot spot, size_t area);
void places_pack(Buffer *out, const Places *places);
bool places_load(Places *places, const Value *packed, const Site *site);
void places_free(Places *places);

// Answers the weighted mean of the votes if `steps` is 0. More steps approach their geometric
// median, which has the least expected error and does not fall between two likely places.
void places_count_votes(const Places *places, const Site *site, const Vote *votes, size_t count,
                        size_t steps, Opinion *opinion);

// The same for one probability per place.
void places_decode(const Places *places, const Site *site, const float *probabilities,
                   Opinion *opinion);
