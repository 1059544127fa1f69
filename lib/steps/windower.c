#include "steps/windower.h"

#include "base/roster.h"
#include "steps/gathering.h"
#include "steps/whereabouts.h"

#include <math.h>

enum { POWER_LIMIT = 64, MEMORY_BUDGET = 64 << 20 };

static const double ROUND_PATIENCE = 30; // seconds: polls of dead Zigbee anchors are slow
static const double DEVICE_MEMORY = 60;  // seconds of silence before a device is forgotten

typedef struct Device {
    RosterEntry entry;
    TAILQ_ENTRY(Device) in_open;
    bool is_open;
    Whereabouts where;
    double seen_at; // on the stream's clock, which the device's own may not match
    Gathering *powers;
    size_t power_count;
    size_t last_power;
    size_t bytes;
} Device;

struct Windower {
    Windowing settings;
    double metres_per_unit;
    Buffer *out;
    Roster *devices;
    TAILQ_HEAD(, Device) open; // those that may have an open scan
    size_t bytes;
    double clock; // the latest time seen; NaN before any
    double swept_at;
    bool has_ticks;
    size_t packet_count, set_back_count;
};

Windower *windower_new(const Windowing *settings, double metres_per_unit, Buffer *out) {
    Windower *windower = NEW(Windower, 1);
    windower->settings = *settings;
    windower->metres_per_unit = metres_per_unit;
    windower->out = out;
    windower->clock = windower->swept_at = NAN;
    windower->devices = roster_new(sizeof(Device));
    TAILQ_INIT(&windower->open);
    return windower;
}

static ScanTarget target_of(const Windower *windower, const Device *device) {
    return (ScanTarget){&device->where.labels, windower->out};
}

// Starts after the power that was used last, so that the oldest scan comes first.
static void close_scans(const Windower *windower, Device *device) {
    for (size_t i = 1; i <= device->power_count; i++) {
        Gathering *gathering = &device->powers[(device->last_power + i) % device->power_count];
        gathering_close(gathering, target_of(windower, device));
        gathering_forget(gathering);
    }
}

static void free_powers(Device *device) {
    for (size_t i = 0; i < device->power_count; i++) {
        gathering_free(&device->powers[i]);
    }
    device->power_count = device->last_power = 0;
}

static void remove_device(Windower *windower, Device *device) {
    if (device->is_open) {
        TAILQ_REMOVE(&windower->open, device, in_open);
    }
    windower->bytes -= device->bytes;
    free_powers(device);
    free(device->powers);
    whereabouts_free(&device->where);
    roster_remove(windower->devices, device);
}

// Finds or makes the device, and marks it as the one heard last.
static Device *touch_device(Windower *windower, const Labels *labels) {
    bool is_new = false;
    Device *device = roster_touch(windower->devices, labels->device, &is_new);
    if (is_new || whereabouts_is_elsewhere(&device->where, labels, windower->metres_per_unit,
                                           windower->settings.window)) {
        close_scans(windower, device);
        whereabouts_arrive(&device->where, labels, device->entry.name);
    }
    whereabouts_follow(&device->where, labels);
    if (!device->is_open) {
        TAILQ_INSERT_TAIL(&windower->open, device, in_open);
        device->is_open = true;
    }
    device->seen_at = windower->clock;
    return device;
}

static Gathering *gathering_for(Windower *windower, Device *device, const Labels *labels) {
    size_t index = 0;
    while (index < device->power_count &&
           (device->powers[index].has_power != has_label(labels, FIELD_POWER) ||
            device->powers[index].power != labels->power)) {
        index++;
    }
    if (index != device->last_power &&
        gathering_round_is_complete(&device->powers[device->last_power])) {
        gathering_close(&device->powers[device->last_power], target_of(windower, device));
    }
    if (index == POWER_LIMIT) {
        close_scans(windower, device);
        free_powers(device);
        index = 0;
    }
    if (index == device->power_count) {
        device->powers = reallocate(device->powers, ++device->power_count, sizeof(Gathering));
        device->powers[index] = (Gathering){0};
        gathering_start(&device->powers[index], &windower->settings, labels);
    }
    device->last_power = index;
    return &device->powers[index];
}

// Closes what is due. `tick` is NaN when only other devices' packets show that time has passed.
static void sweep(Windower *windower, double tick) {
    const double window = windower->settings.window;
    for (Device *device = TAILQ_FIRST(&windower->open), *next; device != NULL; device = next) {
        next = TAILQ_NEXT(device, in_open);
        device->seen_at = isnan(device->seen_at) ? windower->clock : device->seen_at;
        const double silence = windower->clock - device->seen_at;
        device->is_open = false;
        for (size_t i = 0; i < device->power_count; i++) {
            Gathering *open = &device->powers[i];
            const bool is_due =
                open->by_round
                    ? fmax(silence, tick - open->latest) > ROUND_PATIENCE ||
                          (!isnan(tick) && gathering_round_is_complete(open))
                    : tick >= open->end || silence > open->end - open->start + 2 * window;
            if (is_due) {
                gathering_close(open, target_of(windower, device));
            }
            device->is_open |= open->packet_count > 0;
        }
        if (!device->is_open) {
            TAILQ_REMOVE(&windower->open, device, in_open);
        }
    }
    windower->swept_at = windower->clock;
}

static void retire_stale_devices(Windower *windower) {
    const double memory = fmax(windower->settings.hold, 0) + DEVICE_MEMORY;
    Device *oldest = NULL;
    while ((oldest = roster_oldest(windower->devices)) != NULL &&
           (windower->bytes > MEMORY_BUDGET ||
            (!oldest->is_open && windower->clock - oldest->seen_at > memory))) {
        close_scans(windower, oldest);
        remove_device(windower, oldest);
    }
}

static void count_bytes(Windower *windower, Device *device) {
    const Labels *labels = &device->where.labels;
    windower->bytes -= device->bytes;
    device->bytes = sizeof *device + labels->device.size + labels->point.size + labels->zone.size;
    for (size_t i = 0; i < device->power_count; i++) {
        device->bytes += gathering_bytes(&device->powers[i]);
    }
    windower->bytes += device->bytes;
}

static bool check_order(Windower *windower, Arrival arrival) {
    windower->packet_count++;
    windower->set_back_count += arrival != IN_ORDER;
    const bool is_shuffled = windower->set_back_count > 4 + windower->packet_count / 20;
    return windower->has_ticks || !(is_shuffled || arrival == OTHERS_LOG) ||
           fail("the packets are far out of time order; use rssi-scan --sort");
}

bool windower_add(Windower *windower, const Record *packet) {
    const Labels *labels = &packet->labels;
    if (has_label(labels, FIELD_T)) {
        windower->clock = fmax(windower->clock, labels->t);
        if (!(windower->clock < windower->swept_at + fmax(windower->settings.window, 1))) {
            sweep(windower, NAN);
        }
    }
    Device *device = touch_device(windower, labels);
    const Arrival arrival =
        gathering_add(gathering_for(windower, device, labels), packet, target_of(windower, device));
    count_bytes(windower, device);
    retire_stale_devices(windower);
    return check_order(windower, arrival);
}

void windower_tick(Windower *windower, double t) {
    windower->has_ticks = true;
    windower->clock = fmax(windower->clock, t);
    sweep(windower, t);
    retire_stale_devices(windower);
}

void windower_finish(Windower *windower) {
    Device *device;
    TAILQ_FOREACH(device, &windower->open, in_open) {
        close_scans(windower, device);
    }
}

void windower_free(Windower *windower) {
    if (windower == NULL) {
        return;
    }
    for (Device *device; (device = roster_oldest(windower->devices)) != NULL;) {
        remove_device(windower, device);
    }
    roster_free(windower->devices);
    free(windower);
}
