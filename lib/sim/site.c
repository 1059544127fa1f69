#include "sim/site.h"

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

size_t site_room_count(const Site *site) {
    return site->cells[ALONG_X] * site->cells[ALONG_Y] * site->floor_count;
}

Room site_room(const Site *site, size_t index) {
    const size_t row = index / site->cells[ALONG_X];
    return (Room){{index % site->cells[ALONG_X], row % site->cells[ALONG_Y]},
                  row / site->cells[ALONG_Y]};
}

static size_t room_index(const Site *site, Room room) {
    return (room.floor * site->cells[ALONG_Y] + room.cell[ALONG_Y]) * site->cells[ALONG_X] +
           room.cell[ALONG_X];
}

// The shares run from 0 to 1 across the room.
static Spot spot_in(const Site *site, Room room, double x_share, double y_share) {
    const double shares[AXIS_COUNT] = {x_share, y_share};
    Spot spot = {.room = room};
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        const double *wall = site->walls[axis] + room.cell[axis];
        const double span = wall[1] - wall[0] - 2 * CLEARANCE;
        spot.at[axis] = centimetres(wall[0] + CLEARANCE + shares[axis] * span);
    }
    return spot;
}

Spot site_random_spot(const Site *site, Room room, Random *random) {
    const double x_share = random_uniform(random);
    return spot_in(site, room, x_share, random_uniform(random));
}

// Deals `count` things out evenly over the rooms, and within a room over a grid. `disorder` is the
// share of its grid cell over which each may stray.
static Spot spread(const Site *site, size_t index, size_t count, double disorder, Random *random) {
    const size_t rooms = site_room_count(site);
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
    return spot_in(site, site_room(site, room), x / (double)columns, y / (double)rows);
}

Spot site_survey_point(const Site *site, size_t index, size_t count) {
    Random random = random_seeded(site->seed, FOR_POINTS + (index << 8));
    return spread(site, index, count, 0.15, &random);
}

Spot site_door(const Site *site, Room room, Axis axis) {
    Room below = room; // the floors share one plan
    below.floor = 0;
    const size_t wall = room_index(site, below) * AXIS_COUNT + axis;
    Random random = random_seeded(site->seed, FOR_DOORS + (wall << 8));
    const double share = between(&random, 0.15, 0.85);
    Spot door = spot_in(site, room, share, share);
    door.at[axis] = site->walls[axis][room.cell[axis] + 1];
    return door;
}

static void build_walls(Site *site, Axis axis, Random *random) {
    double *walls = site->walls[axis] = NEW(double, site->cells[axis] + 1);
    double *loss = site->wall_loss[axis] = NEW(double, site->cells[axis] + 1);
    for (size_t i = 1; i <= site->cells[axis]; i++) {
        walls[i] = round(10 * (walls[i - 1] + ROOM_SIZE[axis] * between(random, 0.85, 1.15))) / 10;
        loss[i] = loss[i - 1] + between(random, 3, 6);
    }
}

static void name_rooms(Site *site) {
    static const char *const homely[] = {"kitchen", "hall",    "lounge", "workshop",
                                         "study",   "bedroom", "pantry", "landing",
                                         "library", "laundry", "studio", "nursery"};
    const size_t count = site_room_count(site);
    site->room_names = allocate(count, sizeof *site->room_names);
    for (size_t i = 0; i < count; i++) {
        if (count <= COUNT_OF(homely)) {
            snprintf(site->room_names[i], sizeof *site->room_names, "%s", homely[i]);
        } else {
            snprintf(site->room_names[i], sizeof *site->room_names, "room%zu", i + 1);
        }
    }
}

void site_build(Site *site, uint64_t seed, size_t rooms, size_t floors, size_t anchors) {
    const size_t rows = (size_t)lround(sqrt((double)rooms / 1.5));
    *site = (Site){.seed = seed,
                   .floor_count = floors,
                   .cells = {(rooms + rows - 1) / rows, rows},
                   .anchors = NEW(Spot, anchors),
                   .anchor_count = anchors,
                   .anchor_names = allocate(anchors, sizeof *site->anchor_names)};
    Random random = random_seeded(seed, FOR_WALLS);
    build_walls(site, ALONG_X, &random);
    build_walls(site, ALONG_Y, &random);
    name_rooms(site);
    random = random_seeded(seed, FOR_ANCHORS);
    for (size_t i = 0; i < anchors; i++) {
        site->anchors[i] = spread(site, i, anchors, 0.6, &random);
        snprintf(site->anchor_names[i], sizeof *site->anchor_names, "A%zu", i + 1);
    }
}

void site_free(Site *site) {
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        free(site->walls[axis]);
        free(site->wall_loss[axis]);
    }
    free(site->anchors);
    free(site->anchor_names);
    free(site->room_names);
}

void site_label(const Site *site, const Spot *spot, Labels *labels) {
    label_set_number(labels, FIELD_X, centimetres(spot->at[ALONG_X]));
    label_set_number(labels, FIELD_Y, centimetres(spot->at[ALONG_Y]));
    label_set_text(labels, FIELD_ZONE, text_of(site->room_names[room_index(site, spot->room)]));
    if (site->floor_count > 1) {
        label_set_number(labels, FIELD_Z, STOREY_HEIGHT * (double)spot->room.floor);
        label_set_number(labels, FIELD_FLOOR, (double)spot->room.floor);
    }
}

bool site_write_anchors(const Site *site, Buffer *csv) {
    buffer_printf(csv, "anchor,x,y%s\n", site->floor_count > 1 ? ",z,floor" : "");
    for (size_t i = 0; i < site->anchor_count; i++) {
        const Spot *anchor = &site->anchors[i];
        buffer_printf(csv, "%s,%.2f,%.2f", site->anchor_names[i], anchor->at[ALONG_X],
                      anchor->at[ALONG_Y]);
        if (site->floor_count > 1) {
            buffer_printf(csv, ",%g,%zu", STOREY_HEIGHT * (double)anchor->room.floor,
                          anchor->room.floor);
        }
        buffer_printf(csv, "\n");
    }
    return true;
}
