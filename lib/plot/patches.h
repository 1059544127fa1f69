// Gathers sightings into places, and gives each place the ground that is nearest to it, out to a
// reach that follows the spacing of the survey. Ground that nobody visited stays blank.
#pragma once

#include "plot/map.h"

#define OVERHANG 0.55 // how far past the outermost places the ground goes, as a share of the reach

typedef struct {
    Point centre;
    size_t count;
} Patch;

typedef struct {
    Patch *items;
    size_t count;
    size_t *of_sighting; // NOT_FOUND for one without a position
    double reach;
    Extent extent; // no patch goes beyond it
} Patches;

// Merges neighbouring positions until at most `limit` places are left.
void patches_gather(Patches *patches, const Scene *scene, const Layer *layer, size_t limit);
void patches_free(Patches *patches);

void patch_paint(const SiteMap *map, const Patches *patches, size_t index, Colour colour);
