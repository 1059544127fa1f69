// The scans or fixes that a map shows: those of one floor.
#pragma once

#include "plot/pictures.h"

// A point that is absent, or on another floor, is NaN.
typedef struct {
    Point at; // where the scan was taken
    Point answer;
    double t, power;
    double error;        // metres
    size_t device, zone; // the zone is NOT_FOUND if it has none; of a fix, it is the answer
    size_t first_heard, heard_count;
    bool doubtful; // unknown, or answered on another floor
} Sighting;

typedef struct {
    size_t anchor;
    double dbm;
} Heard;

typedef struct {
    Text name;
    Sighting *items;
    size_t count, capacity;
} Layer;

typedef enum { OF_SCANS = 1, OF_FIXES = 2 } Subject;

typedef struct {
    const Request *request;
    Subject subject; // scans alone are joined into one layer; otherwise each input is one
    Layer *layers;
    size_t layer_count;
    Names devices, zones, anchors;
    Names hidden_zones; // those of records that are not drawn, as on other floors
    Heard *heard;
    size_t heard_count, heard_capacity;
    double metres_per_unit;
    int64_t floor; // the one shown, or ANY_FLOOR if the data names none
    int64_t lowest_floor, highest_floor;
} Scene;

// Fails unless something can be placed. Free the scene either way.
bool scene_load(Scene *scene, Figure *figure, const Request *request, Subject subject);
void scene_free(Scene *scene);

static inline bool is_placed(Point point) {
    return !isnan(point.x);
}
