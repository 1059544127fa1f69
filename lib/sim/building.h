// A simulated building: equal floors, each a grid of rooms with a door in every inner wall.
// All lengths are metres.
#pragma once

#include "math/random.h"
#include "stream/labels.h"

#define STOREY_HEIGHT 3.0

typedef enum { ALONG_X, ALONG_Y, AXIS_COUNT } Axis;

typedef struct {
    size_t cell[AXIS_COUNT];
    size_t floor;
} Room;

typedef struct {
    double at[AXIS_COUNT];
    Room room;
} Spot;

typedef struct {
    uint64_t seed;
    size_t floor_count;
    size_t cells[AXIS_COUNT];
    double *walls[AXIS_COUNT];     // cells + 1 positions, rising from 0
    double *wall_loss[AXIS_COUNT]; // dB lost between the first cell and each other
    Spot *anchors;
    size_t anchor_count;
    char (*anchor_names)[24];
    char (*room_names)[28];
} Building;

// Each floor gets at least `rooms` rooms: as many as fill the grid.
void building_lay_out(Building *building, uint64_t seed, size_t rooms, size_t floors,
                      size_t anchors);
void building_free(Building *building);

size_t building_room_count(const Building *building);
Room building_room(const Building *building, size_t index);
Spot building_random_spot(const Building *building, Room room, Random *random);
Spot building_survey_point(const Building *building, size_t index, size_t count);

// The middle of the door that leads from `room` to the next room along `axis`.
Spot building_door(const Building *building, Room room, Axis axis);

// Sets x, y and zone, and in a building of several floors z and floor.
void building_label(const Building *building, const Spot *spot, Labels *labels);
bool building_write_anchors(const Building *building, Buffer *csv);
