#include "steps/windower.h"

#include "steps/gathering.h"
#include "stream/pack.h"

#include <math.h>
#include <sys/queue.h>

enum { BUCKET_COUNT = 1 << 15, POWER_LIMIT = 64, MEMORY_BUDGET = 64 << 20 };

static const double ROUND_PATIENCE = 30; // seconds: polls of dead Zigbee anchors are slow
static const double DEVICE_MEMORY = 60;  // seconds of silence before a device is forgotten

const char *const grouping_names[] = {"auto", "window", "round", NULL};
const Windowing default_windowing = {.by = BY_AUTO, .window = 1, .hold = NAN};

typedef struct Device {
    LIST_ENTRY(Device) in_bucket;
    TAILQ_ENTRY(Device) by_age;
    TAILQ_ENTRY(Device) in_open;
    bool is_open;
    Labels labels; // of its last packet; the text is owned
    double arrived_at;
    size_t packets_here; // in a row with exactly these coordinates
    double seen_at;      // on the stream's clock, which the device's own may not match
    Gathering *powers;
    size_t power_count;
    size_t last_power;
    size_t bytes;
} Device;

struct Windower {
    Windowing settings;
    double metres_per_unit;
    Buffer *out;
    LIST_HEAD(, Device) buckets[BUCKET_COUNT];
    TAILQ_HEAD(, Device) by_age; // longest silent first
    TAILQ_HEAD(, Device) open;   // those that may have an open scan
    size_t bytes;
    double clock; // the latest time seen; NaN before any
    double swept_at;
    bool has_ticks;
    size_t packet_count, set_back_count;
};

void windowing_pack(Buffer *fitted, const Windowing *settings) {
    Map map = map_begin(fitted);
    pack_string(map_key(&map, "by"), grouping_names[settings->by]);
    pack_number(map_key(&map, "window"), settings->window);
    if (!isnan(settings->hold)) {
        pack_number(map_key(&map, "hold"), settings->hold);
    }
}

bool windowing_load(Windowing *settings, const Value *fitted) {
    Text by;
    *settings = default_windowing;
    if (!get_text(fitted, "by", &by) || !get_number(fitted, "window", &settings->window) ||
        (value_find(fitted, "hold") != NULL && !get_number(fitted, "hold", &settings->hold))) {
        return fail_at("the saved step of rssi-scan");
    }
    while (grouping_names[settings->by] != NULL && !text_is(by, grouping_names[settings->by])) {
        settings->by++;
    }
    return (grouping_names[settings->by] != NULL && settings->window >= SHORTEST_WINDOW &&
            settings->window <= LONGEST_WINDOW && !(settings->hold < 0)) ||
           fail("the saved step of rssi-scan has settings out of range; make the file again");
}

Windower *windower_new(const Windowing *settings, double metres_per_unit, Buffer *out) {
    Windower *windower = NEW(Windower, 1);
    windower->settings = *settings;
    windower->metres_per_unit = metres_per_unit;
    windower->out = out;
    windower->clock = windower->swept_at = NAN;
    TAILQ_INIT(&windower->by_age);
    TAILQ_INIT(&windower->open);
    return windower;
}

static ScanTarget target_of(const Windower *windower, const Device *device) {
    return (ScanTarget){&device->labels, windower->out};
}

// Starts after the power that was used last, so that the oldest scan comes first.
static void close_scans(const Windower *windower, Device *device) {
    for (size_t i = 1; i <= device->power_count; i++) {
        Gathering *gathering = &device->powers[(device->last_power + i) % device->power_count];
        gathering_close(gathering, target_of(windower, device));
        gathering_forget(gathering);
    }
}

static void free_label_text(Labels *labels) {
    free((char *)labels->device.data);
    free((char *)labels->point.data);
    free((char *)labels->zone.data);
}

static void adopt_labels(Device *device, const Labels *labels) {
    free_label_text(&device->labels);
    device->labels = *labels;
    device->labels.device.data = text_copy(labels->device);
    device->labels.point.data = labels->point.size > 0 ? text_copy(labels->point) : NULL;
    device->labels.zone.data = labels->zone.size > 0 ? text_copy(labels->zone) : NULL;
    device->arrived_at = labels->t;
    device->packets_here = 0;
}

static void free_powers(Device *device) {
    for (size_t i = 0; i < device->power_count; i++) {
        gathering_free(&device->powers[i]);
    }
    device->power_count = device->last_power = 0;
}

static void free_device(Device *device) {
    free_powers(device);
    free(device->powers);
    free_label_text(&device->labels);
    free(device);
}

static void retire(Windower *windower, Device *device) {
    close_scans(windower, device);
    LIST_REMOVE(device, in_bucket);
    TAILQ_REMOVE(&windower->by_age, device, by_age);
    if (device->is_open) {
        TAILQ_REMOVE(&windower->open, device, in_open);
    }
    windower->bytes -= device->bytes;
    free_device(device);
}

// Finds or makes the device, and marks it as the one heard last.
static Device *touch_device(Windower *windower, const Labels *labels) {
    const size_t bucket = text_hash(labels->device) % BUCKET_COUNT;
    Device *device = LIST_FIRST(&windower->buckets[bucket]);
    while (device != NULL && !text_equals(device->labels.device, labels->device)) {
        device = LIST_NEXT(device, in_bucket);
    }
    if (device == NULL) {
        device = NEW(Device, 1);
        adopt_labels(device, labels);
        LIST_INSERT_HEAD(&windower->buckets[bucket], device, in_bucket);
    } else {
        TAILQ_REMOVE(&windower->by_age, device, by_age);
    }
    TAILQ_INSERT_TAIL(&windower->by_age, device, by_age);
    if (!device->is_open) {
        TAILQ_INSERT_TAIL(&windower->open, device, in_open);
        device->is_open = true;
    }
    device->seen_at = windower->clock;
    return device;
}

static double distance_between(const Labels *a, const Labels *b) {
    return a->x == b->x && a->y == b->y && a->z == b->z
               ? 0
               : hypot(hypot(a->x - b->x, a->y - b->y), a->z - b->z);
}

// On a walk the coordinates creep; between survey points they rest and then jump.
static bool is_another_place(const Windower *windower, const Device *device, const Labels *now) {
    const Labels *before = &device->labels;
    if (((before->has ^ now->has) & (PLACE_FIELDS | BIT(FIELD_SERIES))) != 0 ||
        before->series != now->series || before->floor != now->floor ||
        !text_equals(before->point, now->point) || !text_equals(before->zone, now->zone)) {
        return true;
    }
    const double metres = distance_between(before, now) * windower->metres_per_unit;
    const double seconds = fabs(now->t - before->t);
    if (device->packets_here < 2) {
        return metres > 3 + 50 * seconds; // generous, since the unit may be a pixel
    }
    const bool has_rested =
        !has_label(now, FIELD_T) || before->t - device->arrived_at >= windower->settings.window;
    return metres > (has_rested ? 0 : 0.3 + 3 * seconds);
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
    Device *oldest = TAILQ_FIRST(&windower->by_age);
    while (oldest != NULL && (windower->bytes > MEMORY_BUDGET ||
                              (!oldest->is_open && windower->clock - oldest->seen_at > memory))) {
        Device *next = TAILQ_NEXT(oldest, by_age);
        retire(windower, oldest);
        oldest = next;
    }
}

static void count_bytes(Windower *windower, Device *device) {
    const Labels *labels = &device->labels;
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
    if (is_another_place(windower, device, labels)) {
        close_scans(windower, device);
        adopt_labels(device, labels);
    } else if (distance_between(&device->labels, labels) > 0) {
        device->arrived_at = labels->t;
        device->packets_here = 0;
    }
    device->packets_here++;
    labels_copy(&device->labels, labels, POSITION_FIELDS | BIT(FIELD_T));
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
    for (Device *device = TAILQ_FIRST(&windower->by_age), *next; device != NULL; device = next) {
        next = TAILQ_NEXT(device, by_age);
        free_device(device);
    }
    free(windower);
}
