#include "track/tracker.h"

#include "stream/emit.h"

#include <math.h>

enum { DEVICE_LIMIT = 100000 };

#define ECHO_SECONDS 1.0   // fixes closer than this repeat each other's errors
#define EVIDENCE 0.6       // what a fix is worth for rooms, since its errors last
#define SWITCH_ODDS 3.0    // by which another area must lead before it is named
#define LASTING_SHARE 0.45 // of a fix's error that no filter averages away
#define RADIUS_MEMORY 0.8
#define UNKNOWN_MEMORY 0.7

// What a run of sightings says, in either direction of time.
typedef struct {
    Motion motion;
    Odds odds;
    double t;
    bool started;
} Belief;

typedef struct {
    RosterEntry entry;
    Belief belief;
    double seen_at; // on the stream's clock, which the device's own may not match
    bool is_named, has_area;
    uint32_t area;      // last answered
    double variance;    // of its recent fixes
    double strangeness; // the recent share of `unknown` among them
} Device;

// What the later fixes say about one moment.
typedef struct {
    Estimate estimate;
    Odds odds;
} Hindsight;

// Returns the seconds that have passed. After a long gap nothing is remembered.
static double advance(Belief *belief, double t, double longest_gap) {
    if (!belief->started || fabs(t - belief->t) > longest_gap) {
        *belief = (Belief){.t = t, .started = true};
        return INFINITY;
    }
    const double seconds = fmax(0, t - belief->t);
    motion_advance(&belief->motion, seconds);
    odds_advance(&belief->odds, seconds);
    belief->t += seconds;
    return seconds;
}

static void observe(Belief *belief, const Sighting *sighting, double seconds) {
    const double freshness = fmin(1, fmax(0.2, seconds / ECHO_SECONDS));
    if (sighting->has_position) {
        Estimate estimate = sighting->estimate;
        estimate.variance /= pow(freshness, 0.5);
        motion_observe(&belief->motion, &estimate);
    }
    belief->odds =
        odds_join(&belief->odds, &sighting->odds, isinf(seconds) ? 1 : EVIDENCE * freshness);
}

static void send_away(Tracker *tracker, Device *device) {
    pack_map(tracker->out, device->is_named ? 4 : 3);
    pack_string(pack_field(tracker->out, FIELD_TYPE), "fix");
    pack_double(pack_field(tracker->out, FIELD_T), device->seen_at + tracker->settings.away);
    if (device->is_named) {
        pack_text(pack_field(tracker->out, FIELD_DEVICE), device->entry.name);
    }
    pack_string(pack_field(tracker->out, FIELD_STATUS), status_names[STATUS_AWAY]);
    roster_remove(tracker->devices, device);
}

static void pass_time(Tracker *tracker, const Record *record) {
    if (tracker->devices == NULL) {
        tracker->devices = roster_new(sizeof(Device));
    }
    if (has_label(&record->labels, FIELD_T)) {
        tracker->clock =
            tracker->has_clock ? fmax(tracker->clock, record->labels.t) : record->labels.t;
        tracker->has_clock = true;
    }
    Device *oldest = NULL;
    while ((oldest = roster_oldest(tracker->devices)) != NULL &&
           (tracker->clock > oldest->seen_at + tracker->settings.away ||
            roster_count(tracker->devices) >= DEVICE_LIMIT)) {
        send_away(tracker, oldest);
    }
}

static void name_area(const Tracker *tracker, Device *device, const Odds *odds, double lead,
                      Labels *place) {
    if (!device->has_area || odds->odds[0] > lead * odds_of(odds, device->area)) {
        device->area = odds->areas[0];
        device->has_area = true;
    }
    const bool centres = tracker->settings.positions_are_centres;
    labels_copy(place, &tracker->areas.places[device->area],
                centres ? PLACE_FIELDS : PLACE_FIELDS & ~POSITION_FIELDS);
}

static double follow(const Tracker *tracker, const Device *device, const Hindsight *later,
                     Labels *place) {
    const double scale = tracker->settings.metres_per_unit;
    Estimate estimate = motion_estimate(&device->belief.motion);
    if (later != NULL && isfinite(later->estimate.variance)) {
        estimate = estimates_join(&estimate, &later->estimate);
    }
    place->x = estimate.at[0] / scale;
    place->y = estimate.at[1] / scale;
    place->z = estimate.at[2] / scale;
    const double variance =
        LASTING_SHARE * device->variance + (1 - LASTING_SHARE) * estimate.variance;
    return RADIUS_PER_DEVIATION * sqrt(variance) / scale;
}

static void answer(Tracker *tracker, Device *device, const Record *fix, const Sighting *sighting,
                   const Hindsight *later) {
    Labels place = fix->labels;
    double radius = fix->radius;
    double confidence = fix->confidence;
    if (sighting->has_position && !tracker->settings.positions_are_centres) {
        const double tracked = follow(tracker, device, later, &place);
        radius = isnan(radius) ? NAN : tracked;
    }
    const Odds odds =
        later != NULL ? odds_join(&device->belief.odds, &later->odds, 1) : device->belief.odds;
    if (odds.count > 0) {
        name_area(tracker, device, &odds, later != NULL ? 1 : SWITCH_ODDS, &place);
        confidence = isnan(confidence) ? NAN : odds_share(&odds, device->area);
    }
    if (tracker->settings.positions_are_centres &&
        has_position(&place)) { // the circle must hold the fix's own
        radius +=
            hypot(hypot(place.x - fix->labels.x, place.y - fix->labels.y), place.z - fix->labels.z);
    }
    Buffer *out = tracker->out;
    emit_copy(out, fix,
              PLACE_FIELDS | BIT(FIELD_RADIUS) | BIT(FIELD_CONFIDENCE) | BIT(FIELD_STATUS) |
                  BIT(FIELD_BELIEF),
              field_count(place.has & PLACE_FIELDS) +
                  (size_t)(!isnan(radius) + !isnan(confidence) + 1));
    labels_pack(out, &place, PLACE_FIELDS);
    if (!isnan(radius)) {
        pack_double(pack_field(out, FIELD_RADIUS), radius);
    }
    if (!isnan(confidence)) {
        pack_double(pack_field(out, FIELD_CONFIDENCE), confidence);
    }
    pack_string(pack_field(out, FIELD_STATUS),
                status_names[device->strangeness > 0.5 ? STATUS_UNKNOWN : STATUS_OK]);
}

static bool is_sighting(const Record *record) {
    return record->type == RECORD_FIX &&
           (record->status == STATUS_OK || record->status == STATUS_UNKNOWN);
}

static bool read_sighting(Tracker *tracker, const Record *fix, Sighting *sighting) {
    if (!sighting_read(sighting, fix, tracker->settings.metres_per_unit, &tracker->areas)) {
        return false;
    }
    sighting->t = has_label(&fix->labels, FIELD_T) ? fix->labels.t : NAN;
    return !isnan(sighting->t) || !isnan(tracker->settings.interval) ||
           fail("a fix has no t, so it cannot be tracked; record times, or give --interval");
}

// `direction` is 1, or -1 to go back in time.
static double advance_to(const Tracker *tracker, Belief *belief, const Sighting *sighting,
                         double direction) {
    const double t =
        isnan(sighting->t) ? belief->t + tracker->settings.interval : direction * sighting->t;
    return advance(belief, t, tracker->settings.away);
}

static bool track(Tracker *tracker, const Record *record, const Hindsight *later) {
    pass_time(tracker, record);
    if (!is_sighting(record)) {
        buffer_append_text(tracker->out, record->bytes);
        return record_expect(record, RECORD_FIX);
    }
    Sighting sighting;
    if (!read_sighting(tracker, record, &sighting)) {
        return false;
    }
    bool is_new = false;
    Device *device = roster_touch(tracker->devices, record->labels.device, &is_new);
    device->is_named = has_label(&record->labels, FIELD_DEVICE);
    device->seen_at = tracker->clock;
    const double seconds = advance_to(tracker, &device->belief, &sighting, 1);
    observe(&device->belief, &sighting, seconds);
    const double remembers = isinf(seconds) ? 0 : 1;
    device->has_area &= remembers > 0;
    device->variance +=
        (1 - RADIUS_MEMORY * remembers) * (sighting.estimate.variance - device->variance);
    device->strangeness +=
        (1 - UNKNOWN_MEMORY * remembers) * (sighting.is_unknown - device->strangeness);
    answer(tracker, device, record, &sighting, later);
    return true;
}

bool tracker_add(Tracker *tracker, const Record *record) {
    return track(tracker, record, NULL);
}

bool tracker_check(Tracker *tracker, const Record *record) {
    Sighting sighting;
    return record_expect(record, RECORD_FIX) &&
           (!is_sighting(record) || read_sighting(tracker, record, &sighting));
}

// The same filters, run from the end of the recording to its start.
static Hindsight *look_back(Tracker *tracker, Spool *recording) {
    Sighting *sightings = NEW(Sighting, recording->count);
    size_t *owners = NEW(size_t, recording->count);
    Names devices = {0};
    const Record *record = NULL;
    for (size_t i = 0; spool_next(recording, &record); i++) {
        const bool sighted = is_sighting(record) && read_sighting(tracker, record, &sightings[i]);
        owners[i] = sighted ? names_add(&devices, record->labels.device) : NOT_FOUND;
    }
    Belief *beliefs = NEW(Belief, devices.count);
    Hindsight *hindsights = NEW(Hindsight, recording->count);
    for (size_t i = recording->count; i-- > 0;) {
        if (owners[i] != NOT_FOUND) {
            Belief *belief = &beliefs[owners[i]];
            const double seconds = advance_to(tracker, belief, &sightings[i], -1);
            hindsights[i] = (Hindsight){motion_estimate(&belief->motion), belief->odds};
            observe(belief, &sightings[i], seconds);
        }
    }
    free(beliefs);
    names_free(&devices);
    free(owners);
    free(sightings);
    return hindsights;
}

void tracker_smooth(Tracker *tracker, Spool *recording) {
    Hindsight *hindsights = look_back(tracker, recording);
    const Record *record = NULL;
    for (size_t i = 0; spool_next(recording, &record); i++) {
        track(tracker, record, &hindsights[i]);
    }
    free(hindsights);
}

void tracker_free(Tracker *tracker) {
    roster_free(tracker->devices);
    areas_free(&tracker->areas);
}
