#include "steps/gathering.h"

#include "base/anchor.h"
#include "stream/emit.h"

#include <math.h>

enum { SOURCE_LIMIT = 4096, ORDERLINESS_LIMIT = 12 };

static const double LONGEST_HOLD = 30;  // seconds, unless the user asks for more
static const double HELD_PACES = 2.2;   // bridges one lost report, and some jitter
static const double SAME_BURST = 0.05;  // seconds: one advertisement, heard on several channels
static const double PACE_WEIGHT = 0.25; // of the newest gap
static const double LATE_WINDOWS = 2; // a packet older than this means that the clock was set back

void gathering_start(Gathering *gathering, const Windowing *settings, const Labels *labels) {
    gathering->settings = settings;
    gathering->has_power = has_label(labels, FIELD_POWER);
    gathering->power = labels->power;
    gathering->orderliness = ORDERLINESS_LIMIT / 2;
}

static Source *find_source(Gathering *gathering, Text name, uint64_t hash) {
    size_t index = gathering->next_source;
    for (size_t tried = 0; tried < gathering->source_count; tried++, index++) {
        index = index < gathering->source_count ? index : 0;
        Source *source = &gathering->sources[index];
        if (source->hash == hash && text_equals(source->name, name)) {
            gathering->next_source = index + 1;
            return source;
        }
    }
    return NULL;
}

static Source *add_source(Gathering *gathering, Text name, uint64_t hash) {
    RESERVE(gathering->sources, gathering->source_capacity, gathering->source_count + 1);
    Source *source = &gathering->sources[gathering->source_count++];
    *source =
        (Source){.name = {text_copy(name), name.size}, .hash = hash, .held = NAN, .heard_at = NAN};
    gathering->name_bytes += name.size;
    return source;
}

static double hold_time(const Gathering *gathering, const Source *source) {
    if (!isnan(gathering->settings->hold)) {
        return gathering->settings->hold;
    }
    const double pace = source->pace > 0 ? source->pace : gathering->pace;
    if (gathering->by_round || (pace > 0 && pace < gathering->settings->window)) {
        return 0; // it had its turn, so silence means that it is out of range
    }
    return pace > 0 ? fmin(HELD_PACES * pace, LONGEST_HOLD) : LONGEST_HOLD / 4;
}

// Returns whether the anchor goes into the scan, with `held` as its reading.
static bool settle_source(const Gathering *gathering, Source *source) {
    if (source->is_present) {
        source->held = source->heard_count > 0 ? source->sum / (double)source->heard_count : NAN;
        return true;
    }
    return !isnan(source->held) &&
           gathering->latest - source->heard_at < hold_time(gathering, source);
}

static Labels scan_labels(const Gathering *gathering, const Labels *device) {
    Labels labels = *device;
    labels.has &= ~(BIT(FIELD_T) | BIT(FIELD_POWER));
    if (!isnan(gathering->latest)) {
        label_set_number(&labels, FIELD_T, gathering->latest);
    }
    if (gathering->has_power) {
        label_set_number(&labels, FIELD_POWER, gathering->power);
    }
    double *const position[] = {&labels.x, &labels.y, &labels.z};
    for (size_t i = 0; i < COUNT_OF(position); i++) {
        *position[i] =
            gathering->origin[i] + gathering->offset_sum[i] / (double)gathering->packet_count;
    }
    return labels;
}

// Empties the open scan, and drops the anchors that have been silent for too long to matter.
static void clear_sources(Gathering *gathering) {
    const double memory = fmax(gathering->settings->hold, 2 * LONGEST_HOLD);
    const bool is_crowded = gathering->source_count > SOURCE_LIMIT / 2;
    size_t kept = 0;
    for (size_t i = 0; i < gathering->source_count; i++) {
        Source source = gathering->sources[i];
        const bool is_recent = fabs(gathering->latest - source.heard_at) < memory;
        if (gathering->source_count < SOURCE_LIMIT &&
            (source.is_present || (is_recent && !is_crowded))) {
            source.is_present = false;
            source.sum = 0;
            source.heard_count = 0;
            gathering->sources[kept++] = source;
        } else {
            gathering->name_bytes -= source.name.size;
            free((char *)source.name.data);
        }
    }
    gathering->source_count = kept;
    gathering->packet_count = gathering->present_count = 0;
}

void gathering_close(Gathering *gathering, ScanTarget target) {
    if (gathering->packet_count == 0) {
        return;
    }
    Reading readings[SOURCE_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < gathering->source_count; i++) {
        Source *source = &gathering->sources[i];
        if (settle_source(gathering, source)) {
            readings[count++] = (Reading){source->name, source->held};
        }
    }
    const Labels labels = scan_labels(gathering, target.labels);
    emit_scan(target.out, &labels, readings, count, gathering->unknown_count);
    buffer_append_text(target.out, buffer_text(&gathering->unknown_pairs));
    clear_sources(gathering);
    gathering->has_closed = true;
}

void gathering_forget(Gathering *gathering) {
    for (size_t i = 0; i < gathering->source_count; i++) {
        gathering->sources[i].held = NAN;
    }
    gathering->has_closed = false;
}

bool gathering_round_is_complete(const Gathering *gathering) {
    return gathering->by_round && gathering->has_closed &&
           gathering->present_count == gathering->source_count;
}

static void open_scan(Gathering *gathering, const Record *packet, double t) {
    const Windowing *settings = gathering->settings;
    const bool is_polled = gathering->has_power && gathering->orderliness > 0;
    gathering->by_round =
        isnan(t) || settings->by == BY_ROUND || (settings->by == BY_AUTO && is_polled);

    // The nudge keeps 0.3 / 0.1 in the third window.
    const double number = floor(t / settings->window * (1 + 4e-16));
    // At a new place, anchors known to be slow all get the time to report once.
    const bool waits =
        !gathering->has_closed && isnan(settings->hold) && gathering->pace > 2 * settings->window;
    const double windows = waits ? 1 + ceil(gathering->pace / settings->window) : 1;
    gathering->start = number * settings->window;
    gathering->end = (number + windows) * settings->window * (1 - copysign(2e-16, t));
    gathering->latest = t;

    const Labels *labels = &packet->labels;
    memcpy(gathering->origin, (double[]){labels->x, labels->y, labels->z}, 3 * sizeof(double));
    memset(gathering->offset_sum, 0, sizeof gathering->offset_sum);
    gathering->unknown_pairs.size = 0;
    gathering->unknown_count = unknown_pair_count(packet);
    if (gathering->unknown_count > 0) {
        pack_unknown_pairs(&gathering->unknown_pairs, packet);
    }
}

static double blend_pace(double pace, double gap) {
    return pace > 0 ? pace + PACE_WEIGHT * (gap - pace) : gap;
}

static void learn_rhythm(Gathering *gathering, Source *source, double t) {
    const double gap = t - source->heard_at;
    if (gap > SAME_BURST && gap < LONGEST_HOLD && (source->is_present || !isnan(source->held))) {
        source->pace = blend_pace(source->pace, gap);
        gathering->pace = blend_pace(gathering->pace, gap);
    }
    if (!isnan(t) && (isnan(source->heard_at) || t > source->heard_at || !source->is_present)) {
        source->heard_at = t;
    }
    if (source->follows != 0) {
        // Polls stay orderly even when a log leaves out the lost ones.
        const int step = source->follows == gathering->last_hash ? 2 : -1;
        if (abs(gathering->orderliness + step) <= ORDERLINESS_LIMIT) {
            gathering->orderliness += step;
        }
    }
    source->follows = gathering->last_hash;
    gathering->last_hash = source->hash;
}

Arrival gathering_add(Gathering *gathering, const Record *packet, ScanTarget target) {
    const Labels *labels = &packet->labels;
    const double t = has_label(labels, FIELD_T) ? labels->t : NAN;
    char storage[MAC_DIGITS];
    const Text name = anchor_canonical(packet->readings[0].anchor, storage);
    const uint64_t hash = text_hash(name);
    Source *source = find_source(gathering, name, hash);

    const bool is_repeat = source != NULL && source->is_present;
    const bool is_running = gathering->packet_count > 0 || gathering->has_closed;
    const bool is_set_back =
        is_running && t < gathering->start - LATE_WINDOWS * gathering->settings->window;
    const bool was_alone = gathering->source_count == 1 && source == NULL;
    const bool is_past = gathering->by_round || isnan(t)
                             ? is_repeat || t - gathering->latest > LONGEST_HOLD
                             : t >= gathering->end;
    if (is_past || is_set_back || gathering->source_count == SOURCE_LIMIT) {
        gathering_close(gathering, target);
        source = find_source(gathering, name, hash);
    }
    if (is_set_back) {
        gathering_forget(gathering);
    }
    if (gathering->packet_count == 0) {
        open_scan(gathering, packet, t);
    }
    source = source != NULL ? source : add_source(gathering, name, hash);
    learn_rhythm(gathering, source, t);

    if (!isnan(packet->readings[0].dbm)) {
        source->sum += packet->readings[0].dbm;
        source->heard_count++;
    }
    gathering->present_count += !source->is_present;
    source->is_present = true;
    gathering->packet_count++;
    gathering->latest = fmax(gathering->latest, t);
    gathering->offset_sum[0] += labels->x - gathering->origin[0];
    gathering->offset_sum[1] += labels->y - gathering->origin[1];
    gathering->offset_sum[2] += labels->z - gathering->origin[2];
    return !is_set_back ? IN_ORDER : was_alone ? OTHERS_LOG : SET_BACK;
}

size_t gathering_bytes(const Gathering *gathering) {
    return sizeof *gathering + gathering->source_capacity * sizeof(Source) + gathering->name_bytes +
           gathering->unknown_pairs.capacity;
}

void gathering_free(Gathering *gathering) {
    for (size_t i = 0; i < gathering->source_count; i++) {
        free((char *)gathering->sources[i].name.data);
    }
    free(gathering->sources);
    buffer_free(&gathering->unknown_pairs);
}
