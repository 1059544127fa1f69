#include "sim/building.h"

#include <math.h>
#include <stdio.h>

enum { FOR_WALLS = 1, FOR_ANCHORS, FOR_POINTS, FOR_DOORS };

static const double ROOM_SIZE[AXIS_COUNT] = {6, 5};
static const double CLEARANCE = 0.3; // nobody stands closer to a wall

static double centimetres(double metres) {
    return round(metres * 100) / 100;
}

static double between(Random *random, double low, double high) {
    return low + (high - low) * random_uniform(random);
}

size_t building_room_count(const Building *building) {
    return building->cells[ALONG_X] * building->cells[ALONG_Y] * building->floor_count;
}

Room building_room(const Building *building, size_t index) {
    const size_t row = index / building->cells[ALONG_X];
    return (Room){{index % building->cells[ALONG_X], row % building->cells[ALONG_Y]},
                  row / building->cells[ALONG_Y]};
}

static size_t room_index(const Building *building, Room room) {
    return (room.floor * building->cells[ALONG_Y] + room.cell[ALONG_Y]) * building->cells[ALONG_X] +
           room.cell[ALONG_X];
}

// The shares run from 0 to 1 across the room.
static Spot spot_in(const Building *building, Room room, double x_share, double y_share) {
    const double shares[AXIS_COUNT] = {x_share, y_share};
    Spot spot = {.room = room};
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        const double *wall = building->walls[axis] + room.cell[axis];
        const double span = wall[1] - wall[0] - 2 * CLEARANCE;
        spot.at[axis] = centimetres(wall[0] + CLEARANCE + shares[axis] * span);
    }
    return spot;
}

Spot building_random_spot(const Building *building, Room room, Random *random) {
    const double x_share = random_uniform(random);
    return spot_in(building, room, x_share, random_uniform(random));
}

// Deals `count` things out evenly over the rooms, and within a room over a grid. `disorder` is the
// share of its grid cell over which each may stray.
static Spot spread(const Building *building, size_t index, size_t count, double disorder,
                   Random *random) {
    const size_t rooms = larger(1, building_room_count(building));
    const size_t room = index * rooms / count;
    const size_t first = (room * count + rooms - 1) / rooms;
    const size_t here = ((room + 1) * count + rooms - 1) / rooms - first;
    const size_t rows = (size_t)lround(sqrt((double)here * 0.8));
    const size_t row = (index - first) * rows / here;
    const size_t row_first = (row * here + rows - 1) / rows;
    const size_t columns = ((row + 1) * here + rows - 1) / rows - row_first;
    const double x =
        (double)(index - first - row_first) + 0.5 + disorder * between(random, -0.5, 0.5);
    const double y = (double)row + 0.5 + disorder * between(random, -0.5, 0.5);
    return spot_in(building, building_room(building, room), x / (double)columns, y / (double)rows);
}

Spot building_survey_point(const Building *building, size_t index, size_t count) {
    Random random = random_seeded(building->seed, FOR_POINTS + (index << 8));
    return spread(building, index, count, 0.15, &random);
}

Spot building_door(const Building *building, Room room, Axis axis) {
    Room below = room; // the floors share one plan
    below.floor = 0;
    const size_t wall = room_index(building, below) * AXIS_COUNT + axis;
    Random random = random_seeded(building->seed, FOR_DOORS + (wall << 8));
    const double share = between(&random, 0.15, 0.85);
    Spot door = spot_in(building, room, share, share);
    door.at[axis] = building->walls[axis][room.cell[axis] + 1];
    return door;
}

static void build_walls(Building *building, Axis axis, Random *random) {
    double *walls = building->walls[axis] = NEW(double, building->cells[axis] + 1);
    double *loss = building->wall_loss[axis] = NEW(double, building->cells[axis] + 1);
    for (size_t i = 1; i <= building->cells[axis]; i++) {
        walls[i] = round(10 * (walls[i - 1] + ROOM_SIZE[axis] * between(random, 0.85, 1.15))) / 10;
        loss[i] = loss[i - 1] + between(random, 3, 6);
    }
}

static void name_rooms(Building *building) {
    static const char *const homely[] = {"kitchen", "hall",    "lounge", "workshop",
                                         "study",   "bedroom", "pantry", "landing",
                                         "library", "laundry", "studio", "nursery"};
    const size_t count = building_room_count(building);
    building->room_names = allocate(count, sizeof *building->room_names);
    for (size_t i = 0; i < count; i++) {
        if (count <= COUNT_OF(homely)) {
            snprintf(building->room_names[i], sizeof *building->room_names, "%s", homely[i]);
        } else {
            snprintf(building->room_names[i], sizeof *building->room_names, "room%zu", i + 1);
        }
    }
}

void building_lay_out(Building *building, uint64_t seed, size_t rooms, size_t floors,
                      size_t anchors) {
    const size_t rows = (size_t)lround(sqrt((double)rooms / 1.5));
    *building = (Building){.seed = seed,
                           .floor_count = floors,
                           .cells = {(rooms + rows - 1) / rows, rows},
                           .anchors = NEW(Spot, anchors),
                           .anchor_count = anchors,
                           .anchor_names = allocate(anchors, sizeof *building->anchor_names)};
    Random random = random_seeded(seed, FOR_WALLS);
    build_walls(building, ALONG_X, &random);
    build_walls(building, ALONG_Y, &random);
    name_rooms(building);
    random = random_seeded(seed, FOR_ANCHORS);
    for (size_t i = 0; i < anchors; i++) {
        building->anchors[i] = spread(building, i, anchors, 0.6, &random);
        snprintf(building->anchor_names[i], sizeof *building->anchor_names, "A%zu", i + 1);
    }
}

void building_free(Building *building) {
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        free(building->walls[axis]);
        free(building->wall_loss[axis]);
    }
    free(building->anchors);
    free(building->anchor_names);
    free(building->room_names);
}

void building_label(const Building *building, const Spot *spot, Labels *labels) {
    label_set_number(labels, FIELD_X, centimetres(spot->at[ALONG_X]));
    label_set_number(labels, FIELD_Y, centimetres(spot->at[ALONG_Y]));
    label_set_text(labels, FIELD_ZONE,
                   text_of(building->room_names[room_index(building, spot->room)]));
    if (building->floor_count > 1) {
        label_set_number(labels, FIELD_Z, STOREY_HEIGHT * (double)spot->room.floor);
        label_set_number(labels, FIELD_FLOOR, (double)spot->room.floor);
    }
}

bool building_write_anchors(const Building *building, Buffer *csv) {
    buffer_printf(csv, "anchor,x,y%s\n", building->floor_count > 1 ? ",z,floor" : "");
    for (size_t i = 0; i < building->anchor_count; i++) {
        const Spot *anchor = &building->anchors[i];
        buffer_printf(csv, "%s,%.2f,%.2f", building->anchor_names[i], anchor->at[ALONG_X],
                      anchor->at[ALONG_Y]);
        if (building->floor_count > 1) {
            buffer_printf(csv, ",%g,%zu", STOREY_HEIGHT * (double)anchor->room.floor,
                          anchor->room.floor);
        }
        buffer_printf(csv, "\n");
    }
    return true;
}
