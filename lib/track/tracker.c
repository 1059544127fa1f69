#include "track/tracker.h"

#include "stream/emit.h"
#include "track/belief.h"

#include <math.h>

enum { DEVICE_LIMIT = 20000 };

#define SWITCH_ODDS 3.0    // by which another area must lead before it is named
#define LASTING_SHARE 0.65 // of a fix's radius: the error that no filter averages away
#define LASTING_DOUBT 0.5  // likewise, of its doubt about the area
#define RADIUS_PER_SPREAD 1.5
#define MEMORY 0.75 // of the running means, from one fix to the next

typedef struct {
    RosterEntry entry;
    Belief belief;
    double seen_at; // on the stream's clock, which the device's own may not match
    bool is_named, has_area;
    uint32_t area;                    // last answered
    double deviation, z, strangeness; // running means; the last is the share of `unknown`
    double support;                   // another, of the chance that single fixes give that area
    int64_t floor;                    // that `z` belongs to
} Device;

// What the later fixes say about one moment.
typedef struct {
    Outline outline;
    Odds odds;
} Hindsight;

static void forget(Tracker *tracker, Device *device) {
    belief_free(&device->belief);
    roster_remove(tracker->devices, device);
}

static void send_away(Tracker *tracker, Device *device) {
    const double t = fmin(device->seen_at + tracker->settings.away, tracker->clock);
    pack_map(tracker->out, 2U + tracker->has_clock + device->is_named);
    pack_string(pack_field(tracker->out, FIELD_TYPE), "fix");
    if (tracker->has_clock) {
        pack_double(pack_field(tracker->out, FIELD_T), t);
    }
    if (device->is_named) {
        pack_text(pack_field(tracker->out, FIELD_DEVICE), device->entry.name);
    }
    pack_string(pack_field(tracker->out, FIELD_STATUS), status_names[STATUS_AWAY]);
    forget(tracker, device);
}

static void pass_time(Tracker *tracker, const Record *record) {
    if (tracker->devices == NULL) {
        tracker->devices = roster_new(sizeof(Device));
    }
    if (has_label(&record->labels, FIELD_T)) {
        const double t = record->labels.t;
        tracker->clock = tracker->has_clock ? fmax(tracker->clock, t) : t;
        tracker->has_clock = true;
    }
    Device *oldest = NULL;
    while ((oldest = roster_oldest(tracker->devices)) != NULL &&
           (tracker->clock > oldest->seen_at + tracker->settings.away ||
            roster_count(tracker->devices) > DEVICE_LIMIT)) {
        send_away(tracker, oldest);
    }
}

typedef struct {
    Labels place;
    double radius, confidence;
} Answer;

static void name_area(const Tracker *tracker, Device *device, const Sighting *sighting,
                      const Hindsight *later, Answer *answer) {
    const Odds *own = &device->belief.odds;
    const Odds odds = later != NULL ? odds_join(own, &later->odds, 1) : *own;
    if (odds.count == 0) {
        return;
    }
    const double lead = later != NULL ? 1 : SWITCH_ODDS;
    if (!device->has_area || odds.odds[0] > lead * odds_of(&odds, device->area)) {
        device->area = odds.areas[0];
        device->has_area = true;
        device->support = odds_share(&sighting->odds, device->area);
    }
    device->support += (1 - MEMORY) * (odds_share(&sighting->odds, device->area) - device->support);
    const Labels before = answer->place, *area = &tracker->areas.places[device->area];
    labels_copy(&answer->place, area, PLACE_FIELDS & ~POSITION_FIELDS);
    answer->confidence = isnan(answer->confidence)
                             ? NAN
                             : LASTING_DOUBT * device->support +
                                   (1 - LASTING_DOUBT) * odds_share(&odds, device->area);
    if (tracker->settings.positions_are_centres && has_position(area)) {
        labels_copy(&answer->place, area, POSITION_FIELDS);
        // The circle must hold the fix's own.
        answer->radius += hypot(hypot(area->x - before.x, area->y - before.y), area->z - before.z);
    }
}

static void follow(const Tracker *tracker, Device *device, const Labels *fixed,
                   const Hindsight *later, Answer *answer) {
    const double scale = tracker->settings.metres_per_unit;
    const Estimate estimate =
        motion_estimate(device->belief.motion, later != NULL ? &later->outline : NULL);
    Labels *place = &answer->place;
    if (place->floor != device->floor) {
        device->floor = place->floor;
        device->z = fixed->z;
    } else if (fixed->floor == place->floor) {
        device->z += (1 - MEMORY) * (fixed->z - device->z);
    }
    place->x = estimate.x / scale;
    place->y = estimate.y / scale;
    place->z = device->z;
    if (!isnan(answer->radius)) {
        answer->radius = hypot(LASTING_SHARE * RADIUS_PER_DEVIATION * device->deviation,
                               RADIUS_PER_SPREAD * estimate.spread) /
                         scale;
    }
}

static void emit_answer(Buffer *out, const Record *fix, const Answer *answer, Status status) {
    const FieldSet replaced = PLACE_FIELDS | BIT(FIELD_RADIUS) | BIT(FIELD_CONFIDENCE) |
                              BIT(FIELD_STATUS) | BIT(FIELD_BELIEF);
    const bool has_radius = !isnan(answer->radius), has_confidence = !isnan(answer->confidence);
    emit_copy(out, fix, replaced,
              field_count(answer->place.has & PLACE_FIELDS) + has_radius + has_confidence + 1);
    labels_pack(out, &answer->place, PLACE_FIELDS);
    if (has_radius) {
        pack_double(pack_field(out, FIELD_RADIUS), answer->radius);
    }
    if (has_confidence) {
        pack_double(pack_field(out, FIELD_CONFIDENCE), answer->confidence);
    }
    pack_string(pack_field(out, FIELD_STATUS), status_names[status]);
}

static bool is_sighting(const Record *record) {
    return record->type == RECORD_FIX &&
           (record->status == STATUS_OK || record->status == STATUS_UNKNOWN);
}

static bool read_sighting(Tracker *tracker, const Record *fix, Sighting *sighting) {
    if (!sighting_read(sighting, fix, tracker->settings.metres_per_unit, &tracker->areas)) {
        return false;
    }
    sighting->has_position &= !tracker->settings.positions_are_centres;
    sighting->t = has_label(&fix->labels, FIELD_T) ? fix->labels.t : NAN;
    return !isnan(sighting->t) || !isnan(tracker->settings.interval) ||
           fail("a fix has no t, so it cannot be tracked; record times, or give --interval");
}

// `direction` is 1, or -1 to go back in time.
static double advance(const Tracker *tracker, Belief *belief, const Sighting *sighting,
                      double direction) {
    const double t =
        isnan(sighting->t) ? belief->t + tracker->settings.interval : direction * sighting->t;
    return belief_advance(belief, sighting, t, tracker->settings.away);
}

static Device *update_device(Tracker *tracker, const Labels *labels, const Sighting *sighting) {
    bool is_new = false;
    Device *device = roster_touch(tracker->devices, labels->device, &is_new);
    device->is_named = has_label(labels, FIELD_DEVICE);
    device->seen_at = tracker->clock;
    const double seconds = advance(tracker, &device->belief, sighting, 1);
    belief_observe(&device->belief, sighting, seconds);
    const double news = isinf(seconds) ? 1 : 1 - MEMORY;
    if (isinf(seconds)) {
        device->has_area = false;
        device->z = labels->z;
    }
    device->deviation += news * (sighting->position.deviation - device->deviation);
    device->strangeness += news * (sighting->is_unknown - device->strangeness);
    return device;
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
    Device *device = update_device(tracker, &record->labels, &sighting);
    Answer answer = {record->labels, record->radius, record->confidence};
    name_area(tracker, device, &sighting, later, &answer);
    if (sighting.has_position) {
        follow(tracker, device, &record->labels, later, &answer);
    }
    emit_answer(tracker->out, record, &answer,
                device->strangeness > 0.5 ? STATUS_UNKNOWN : STATUS_OK);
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

typedef struct {
    Sighting sighting;
    size_t earlier; // the same device's sighting before this one, or NOT_FOUND
    bool is_last;
} Link;

static Link *link_sightings(Tracker *tracker, Spool *recording) {
    Link *links = NEW(Link, recording->count);
    size_t *latest = NEW(size_t, recording->count);
    Names devices = {0};
    const Record *record = NULL;
    for (size_t i = 0; spool_next(recording, &record); i++) {
        if (is_sighting(record) && read_sighting(tracker, record, &links[i].sighting)) {
            const size_t known = devices.count;
            const size_t device = names_add(&devices, record->labels.device);
            links[i].earlier = device < known ? latest[device] : NOT_FOUND;
            if (device < known) {
                links[latest[device]].is_last = false;
            }
            links[i].is_last = true;
            latest[device] = i;
        }
    }
    names_free(&devices);
    free(latest);
    return links;
}

// The same filters, run from the end of the recording to its start, one device after another.
static Hindsight *look_back(Tracker *tracker, Spool *recording) {
    Link *links = link_sightings(tracker, recording);
    Hindsight *hindsights = NEW(Hindsight, recording->count);
    for (size_t last = 0; last < recording->count; last++) {
        Belief belief = {0};
        for (size_t i = last; links[last].is_last && i != NOT_FOUND; i = links[i].earlier) {
            const double seconds = advance(tracker, &belief, &links[i].sighting, -1);
            hindsights[i].odds = belief.odds;
            if (belief.motion != NULL) {
                hindsights[i].outline = motion_outline(belief.motion);
            }
            belief_observe(&belief, &links[i].sighting, seconds);
        }
        belief_free(&belief);
    }
    free(links);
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
    while (tracker->devices != NULL && roster_count(tracker->devices) > 0) {
        forget(tracker, roster_oldest(tracker->devices));
    }
    roster_free(tracker->devices);
    areas_free(&tracker->areas);
}
