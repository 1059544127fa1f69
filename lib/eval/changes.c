#include "eval/changes.h"

#include <math.h>

static const double LONGEST_PAUSE = 120; // seconds; after a longer one, another walk begins

static void follow(DeviceChanges *device, double t, size_t truth, size_t answer) {
    ChangeCounts *counts = &device->counts;
    const bool changed = answer != device->answer && device->answer != NOT_FOUND;
    counts->false_changes += changed;
    if (truth != device->truth) {
        counts->true_changes++;
        device->entered_at = t;
        device->awaited = true;
    }
    if (device->awaited && answer == truth) {
        counts->false_changes -= changed || device->moved_early;
        counts->followed++;
        counts->delay += t - device->entered_at;
        device->awaited = device->moved_early = false;
    } else {
        device->moved_early = changed || (device->moved_early && truth == device->truth);
    }
    counts->seconds += t - device->t;
}

void changes_add(Changes *changes, const Record *fix) {
    if (!has_label(&fix->labels, FIELD_T) || !has_label(&fix->truth, FIELD_ZONE)) {
        return;
    }
    const size_t known = changes->devices.count;
    const size_t index = names_add(&changes->devices, fix->labels.device);
    RESERVE(changes->by_device, changes->capacity, changes->devices.count);
    DeviceChanges *device = &changes->by_device[index];
    const double t = fix->labels.t;
    const size_t truth = names_add(&changes->rooms, fix->truth.zone);
    if (index == known || t < device->t || t > device->t + LONGEST_PAUSE) {
        const ChangeCounts so_far = index == known ? (ChangeCounts){0} : device->counts;
        *device = (DeviceChanges){.counts = so_far, .t = t, .truth = truth, .answer = NOT_FOUND};
    }
    const size_t answer = has_label(&fix->labels, FIELD_ZONE)
                              ? names_add(&changes->rooms, fix->labels.zone)
                              : device->answer;
    follow(device, t, truth, answer);
    device->counts.scans++;
    device->t = t;
    device->truth = truth;
    device->answer = answer;
}

ChangeCounts changes_total(const Changes *changes) {
    ChangeCounts total = {0};
    for (size_t i = 0; i < changes->devices.count; i++) {
        const ChangeCounts *counts = &changes->by_device[i].counts;
        total.scans += counts->scans;
        total.true_changes += counts->true_changes;
        total.followed += counts->followed;
        total.false_changes += counts->false_changes;
        total.seconds += counts->seconds;
        total.delay += counts->delay;
    }
    return total;
}

double changes_mean_delay(const ChangeCounts *counts) {
    return counts->followed > 0 ? counts->delay / (double)counts->followed : NAN;
}

void changes_free(Changes *changes) {
    names_free(&changes->devices);
    names_free(&changes->rooms);
    free(changes->by_device);
}
