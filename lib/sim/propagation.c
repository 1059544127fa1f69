#include "sim/propagation.h"

#include <math.h>

// Levels are dBm; losses and spreads (standard deviations) are dB.
static const double LEVEL_AT_ONE_METRE = -45;
static const double PATH_LOSS_EXPONENT = 2.4;
static const double ANCHOR_HEIGHT = 1; // above the receiver
static const double FLOOR_LOSS = 12;
static const double POWER_STEP = 3;
static const double SENSITIVITY = -95;
static const double OUT_OF_REACH = -105;
static const double GAIN_SPREAD = 2;
static const double DRIFT_SPREAD = 1;
static const double BODY_SPREAD = 1.5;
static const double RICE_FACTOR = 6;
static const double COLLISION_SHARE = 0.03;
static const struct { double metres, spread; } SHADOWS[] = {{5, 3}, {1.5, 2}};

enum { FOR_GAIN = 16, FOR_DRIFT, FOR_BODY, FOR_FADING, FOR_SHADOWS };

// A fixed, nearly normal number for each key, so that no map of the site need be stored.
static double keyed_normal(Random field, uint64_t key) {
    field.state ^= key * 0xD6E8FEB86659FD93U;
    const uint64_t bits = random_bits(&field);
    const uint64_t sum =
        (bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48);
    return ((double)sum / 0xFFFF - 2) * sqrt(3);
}

static Random anchor_field(uint64_t seed, size_t anchor, uint64_t purpose) {
    return random_seeded(seed, purpose + (anchor << 8));
}

// Interpolates a lattice of unit normals, with weights that keep the variance at 1 everywhere.
static double smooth_noise(Random field, double x, double y, size_t floor) {
    const uint64_t column = (uint64_t)x;
    const uint64_t row = (uint64_t)y;
    double sum = 0;
    double squares = 0;
    for (uint64_t corner = 0; corner < 4; corner++) {
        const uint64_t i = column + corner % 2;
        const uint64_t j = row + corner / 2;
        const double weight = (1 - fabs(x - (double)i)) * (1 - fabs(y - (double)j));
        sum += weight * keyed_normal(field, i | j << 24 | (uint64_t)floor << 48);
        squares += weight * weight;
    }
    return sum / sqrt(squares);
}

static double shadowing(const Building *building, size_t anchor, const Spot *spot) {
    double sum = GAIN_SPREAD * keyed_normal(anchor_field(building->seed, anchor, FOR_GAIN), 0);
    for (size_t i = 0; i < COUNT_OF(SHADOWS); i++) {
        sum += SHADOWS[i].spread *
               smooth_noise(anchor_field(building->seed, anchor, FOR_SHADOWS + i),
                            spot->at[ALONG_X] / SHADOWS[i].metres,
                            spot->at[ALONG_Y] / SHADOWS[i].metres, spot->room.floor);
    }
    return sum;
}

static double median_level(const Building *building, const Spot *anchor, const Spot *spot) {
    const double floors = (double)anchor->room.floor - (double)spot->room.floor;
    const double rise = floors * STOREY_HEIGHT + ANCHOR_HEIGHT;
    double level = LEVEL_AT_ONE_METRE - FLOOR_LOSS * fabs(floors);
    double squared = rise * rise;
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        const double *loss = building->wall_loss[axis];
        const double apart = anchor->at[axis] - spot->at[axis];
        level -= fabs(loss[anchor->room.cell[axis]] - loss[spot->room.cell[axis]]);
        squared += apart * apart;
    }
    return level < OUT_OF_REACH ? level : level - 5 * PATH_LOSS_EXPONENT * log10(squared);
}

void receiver_start(Receiver *receiver, const Building *building, uint64_t seed) {
    *receiver = (Receiver){.building = building,
                           .seed = seed,
                           .noise = random_seeded(seed, FOR_FADING),
                           .levels = NEW(double, building->anchor_count),
                           .readings = NEW(Reading, building->anchor_count),
                           .heard = NEW(Reading, building->anchor_count)};
}

void receiver_free(Receiver *receiver) {
    free(receiver->levels);
    free(receiver->readings);
    free(receiver->heard);
}

void receiver_move(Receiver *receiver, const Spot *spot, uint64_t day, uint64_t visit) {
    const Building *building = receiver->building;
    receiver->count = 0;
    for (size_t i = 0; i < building->anchor_count; i++) {
        const double median = median_level(building, &building->anchors[i], spot);
        if (median < OUT_OF_REACH) {
            continue;
        }
        receiver->readings[receiver->count].anchor = text_of(building->anchor_names[i]);
        receiver->levels[receiver->count++] =
            median + shadowing(building, i, spot) +
            DRIFT_SPREAD * keyed_normal(anchor_field(receiver->seed, i, FOR_DRIFT), day) +
            BODY_SPREAD * keyed_normal(anchor_field(receiver->seed, i, FOR_BODY), visit);
    }
}

// A direct ray plus a scattered one of random phase, with a mean power of 1.
static double rician_fading(Random *noise) {
    const double scattered = -log(1 - random_uniform(noise));
    const double phase = 2 * M_PI * random_uniform(noise);
    const double power = RICE_FACTOR + scattered + 2 * sqrt(RICE_FACTOR * scattered) * cos(phase);
    return 10 * log10(power / (RICE_FACTOR + 1));
}

void receiver_poll(Receiver *receiver, int power) {
    receiver->heard_count = 0;
    for (size_t i = 0; i < receiver->count; i++) {
        const double dbm = round(receiver->levels[i] - POWER_STEP * (FULL_POWER - power) +
                                 rician_fading(&receiver->noise));
        const bool collided = random_uniform(&receiver->noise) < COLLISION_SHARE;
        const bool heard = dbm >= SENSITIVITY && !collided;
        receiver->readings[i].dbm = heard ? dbm : NAN;
        if (heard) {
            receiver->heard[receiver->heard_count++] = receiver->readings[i];
        }
    }
}
