// The floors of a site as rasters, on which a belief over its places is drawn for loc-track.
#pragma once

#include "model/places.h"
#include "stream/fix.h"

typedef struct {
    const Site *site;
    const Places *places;
    float left, top, side; // in the site's frame
    size_t columns, rows;
    int64_t *floors;
    size_t floor_count;
    uint32_t *squares; // floors x rows x columns: twice the nearest place, plus 1 if it is near
} Ground;

// The site and places must outlive it.
void ground_lay(Ground *ground, const Site *site, const Places *places);

// Draws the part of the fix's floor that lies around it, from the log likelihood of each place.
void ground_draw(const Ground *ground, const float *scores, Fix *fix);
void ground_free(Ground *ground);
