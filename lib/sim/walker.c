#include "sim/walker.h"

#include <math.h>

enum { FOR_ROUTE = 32 };

static const double STAIRS_SECONDS = 6;

static void push(Walker *walker, Spot waypoint) {
    walker->route[walker->waypoints++] = waypoint;
}

// Crosses the wall squarely. A waypoint's room is the one in which the way to it lies.
static void plan_door(Walker *walker, Axis axis, bool rising) {
    const Room here = walker->spot.room;
    Room next = here;
    next.cell[axis] = rising ? here.cell[axis] + 1 : here.cell[axis] - 1;
    Spot door = building_door(walker->building, rising ? here : next, axis);
    door.room = here;
    Spot before = door;
    Spot beyond = door;
    before.at[axis] -= rising ? 0.5 : -0.5;
    beyond.at[axis] += rising ? 0.5 : -0.5;
    beyond.room = next;
    push(walker, building_random_spot(walker->building, next, &walker->random));
    push(walker, beyond);
    push(walker, door);
    push(walker, before);
}

static void plan(Walker *walker) {
    const Building *building = walker->building;
    Room *room = &walker->spot.room;
    walker->speed = 0.7 + 0.6 * random_uniform(&walker->random);
    walker->rest = 2 + 8 * random_uniform(&walker->random);
    const size_t way = random_below(&walker->random, 2 * (AXIS_COUNT + 1));
    const bool rising = way % 2 == 1;
    const Axis axis = (Axis)(way / 2);
    if (axis < AXIS_COUNT && room->cell[axis] != (rising ? building->cells[axis] - 1 : 0)) {
        plan_door(walker, axis, rising);
        return;
    }
    const bool has_stairs = room->cell[ALONG_X] % 3 == 0;
    if (axis == AXIS_COUNT && has_stairs &&
        room->floor != (rising ? building->floor_count - 1 : 0)) {
        room->floor = rising ? room->floor + 1 : room->floor - 1;
        walker->rest = STAIRS_SECONDS;
    } else {
        walker->rest /= 4;
    }
    push(walker, building_random_spot(building, *room, &walker->random));
}

void walker_start(Walker *walker, const Building *building, uint64_t seed) {
    *walker = (Walker){.building = building, .random = random_seeded(seed, FOR_ROUTE)};
    const Room room =
        building_room(building, random_below(&walker->random, building_room_count(building)));
    walker->spot = building_random_spot(building, room, &walker->random);
}

// Heads for the next waypoint, and returns the seconds that are left on reaching it.
static double stride(Walker *walker, double seconds) {
    const Spot *goal = &walker->route[walker->waypoints - 1];
    Spot *spot = &walker->spot;
    const double needed =
        hypot(goal->at[ALONG_X] - spot->at[ALONG_X], goal->at[ALONG_Y] - spot->at[ALONG_Y]) /
        walker->speed;
    if (needed <= seconds) {
        *spot = *goal;
        walker->waypoints--;
        return seconds - needed;
    }
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        spot->at[axis] += (goal->at[axis] - spot->at[axis]) * seconds / needed;
    }
    spot->room = goal->room;
    return 0;
}

void walker_advance(Walker *walker, double seconds) {
    while (seconds > 0) {
        if (walker->waypoints == 0) {
            plan(walker);
        }
        const double rested = fmin(walker->rest, seconds);
        walker->rest -= rested;
        seconds = seconds > rested ? stride(walker, seconds - rested) : 0;
    }
}
