// The step of kmeans: zones fitted to a survey's features, and given to scans.
#pragma once

#include "math/kmeans.h"
#include "stream/record.h"
#include "stream/value.h"

enum { ZONE_LIMIT = 4096 };

// Set the options and zero the rest.
typedef struct {
    KmeansPlan plan; // k is 0 to choose it, up to most_zones
    size_t most_zones;
    bool by_scan; // rather than by the mean of each survey point

    size_t width, count, capacity, point_capacity;
    float *rows;
    uint32_t *points; // for each scan; one that is at no point has a number to itself
    size_t point_count;
    Names named_points;
    uint32_t *numbers; // of the named points
    size_t number_capacity;
    Buffer key;
    uint32_t *zones; // for each scan, once fitted
} ZoneFitter;

bool zone_fitter_observe(ZoneFitter *fitter, const Record *scan);
bool zone_fitter_pack(ZoneFitter *fitter, Buffer *fitted);
void zone_fitter_free(ZoneFitter *fitter);

// Zero it first.
typedef struct {
    size_t width;
    float *mean, *row;
    Centres centres;
    Names points; // those whose scans were clustered as one
    size_t *point_zones;
    Buffer key;
} Zoning;

bool zoning_load(Zoning *zoning, const Value *fitted);
bool zoning_find(Zoning *zoning, const Record *scan, uint32_t *zone);
void zoning_free(Zoning *zoning);
