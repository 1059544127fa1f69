// What a model can answer: its coordinate frame, and the areas (floors, zones or points) it names.
#pragma once

#include "stream/pack.h"
#include "stream/value.h"

#include <math.h>

enum { AREA_LIMIT = 4096 };

// A position in the site's frame, which is centred and of unit size whatever the user's units.
typedef struct {
    float x, y, z;
} Spot;

typedef struct {
    Labels centroid; // the frame's origin; has no position if the survey had none
    double unit;     // the frame's unit, in the user's
    bool regresses;  // answers a position of its own, rather than the centre of an area
    Labels *areas;   // each distinct combination of the labels learned, with its centre
    size_t area_count;
} Site;

static inline float spot_squared_distance(Spot a, Spot b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

static inline float spot_distance(Spot a, Spot b) {
    return sqrtf(spot_squared_distance(a, b));
}

// The point that lies `share` of the way from a to b.
static inline Spot spot_between(Spot a, Spot b, float share) {
    return (Spot){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.z + share * (b.z - a.z)};
}

static inline size_t site_dimensions(const Site *site) {
    return field_count(site->centroid.has & POSITION_FIELDS);
}

Spot site_spot(const Site *site, const Labels *labels);
void site_place(const Site *site, Spot spot, Labels *labels);

void site_pack(Buffer *model, const Site *site);
bool site_load(Site *site, const Value *part); // its text points into the part
void site_free(Site *site);
