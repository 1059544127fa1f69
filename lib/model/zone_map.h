// The zone of each survey point, kept in a model whose zones are clusters. Test scans know nothing
// of those zones, so their true zone is taken to be that of the nearest survey point.
#pragma once

#include "stream/model_file.h"

// For a trainer. A zeroed ZoneTally is empty and ready.
typedef struct {
    Names points, zones, pairs;
    size_t *counts; // for each pair of a point and a zone
    size_t capacity;
    Buffer key;
} ZoneTally;

bool zones_are_clusters(const Head *head);
void zone_tally_add(ZoneTally *tally, const Labels *labels); // needs a zone and a point to count

// Appends the model's `zones` part: each point with the zone that most of its scans fell in.
void zone_tally_pack(Buffer *model, const ZoneTally *tally);
void zone_tally_free(ZoneTally *tally);

// For locate. Zero it first. It borrows from the file.
typedef struct {
    bool is_present;
    Labels *points;
    size_t count;
} ZoneMap;

bool zone_map_load(ZoneMap *map, const ModelFile *file); // succeeds on a model without the part

// If the model has the part, sets truth->zone, or removes it when the scan has no known place.
void zone_map_fill(const ZoneMap *map, Labels *truth);
void zone_map_free(ZoneMap *map);
