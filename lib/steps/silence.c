#include "steps/silence.h"

#include "base/anchor.h"

enum { REGULAR_COUNT = 10 }; // readings; an anchor heard less often was only passing

typedef struct {
    RosterEntry entry;
    double heard_at; // in `listening` time
    size_t count;
} Heard;

void silence_start(SilenceWatch *watch) {
    watch->anchors = roster_new(sizeof(Heard));
    watch->heard_at = NAN;
}

void silence_expect(SilenceWatch *watch, const Head *model) {
    const Value *step = head_fitted(model, "rssi-norm");
    const Value *names =
        value_find(step != NULL ? step : head_fitted(model, "rssi2img"), "anchors");
    for (size_t i = 0; i < value_count(names); i++) {
        bool is_new = false;
        Heard *anchor = roster_touch(watch->anchors, value_text(value_at(names, i)), &is_new);
        anchor->count = REGULAR_COUNT;
    }
}

// While nothing at all is heard, the devices have left, and that says nothing about the anchors.
static void pass_time(SilenceWatch *watch, double t) {
    watch->listening += fmin(fmax(t - watch->heard_at, 0), watch->limit / 4); // 0 for NaN
    if (isnan(watch->heard_at) || t > watch->heard_at || t < watch->heard_at - watch->limit) {
        watch->heard_at = t;
    }
}

static void forget_silent(SilenceWatch *watch) {
    Heard *oldest = NULL;
    while ((oldest = roster_oldest(watch->anchors)) != NULL) {
        const bool is_silent = watch->listening - oldest->heard_at > watch->limit;
        if (!is_silent && roster_count(watch->anchors) <= ANCHOR_LIMIT) {
            return;
        }
        if (is_silent && oldest->count >= REGULAR_COUNT && throttle_allows(&watch->reports)) {
            note("anchor %.*s has not been heard for %g s, although others have; it is off or out "
                 "of range",
                 SHOWN(oldest->entry.name), watch->limit);
        }
        roster_remove(watch->anchors, oldest);
    }
}

void silence_watch(SilenceWatch *watch, const Record *record) {
    if (watch->limit == 0 || (record->type != RECORD_PACKET && record->type != RECORD_SCAN) ||
        !record_has(record, FIELD_T)) {
        return;
    }
    for (size_t i = 0; i < record->reading_count; i++) {
        if (is_heard(record->readings[i].dbm)) {
            char storage[MAC_DIGITS];
            bool is_new = false;
            pass_time(watch, record->labels.t);
            Heard *anchor = roster_touch(
                watch->anchors, anchor_canonical(record->readings[i].anchor, storage), &is_new);
            anchor->heard_at = watch->listening;
            anchor->count++;
        }
    }
    forget_silent(watch);
}

void silence_free(SilenceWatch *watch) {
    roster_free(watch->anchors);
}
