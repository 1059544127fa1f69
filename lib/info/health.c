#include "info/health.h"

#include "eval/json.h"
#include "info/listing.h"
#include "math/arrays.h"
#include "math/statistics.h"

enum {
    SAMPLE_LIMIT = 2048,
    FEW_ANCHORS = 16, // with so few, an anchor would bend the position that it is judged at
    MOST_ROUNDS = 8,
    ROWS_SHOWN = 40,
    LEAST_READINGS = 12,
    LEAST_PLACES = 4,
    MOST_PLACES = 200, // that count as independent
};

#define DEAD_SHARE 0.05   // of the readings expected
#define LEAST_SHIFT 6.0   // dB
#define MOVED_SCATTER 1.8 // times the other anchors'
#define MOVED_SLOPE 0.6   // likewise
#define MOVED_STRAYS 0.5  // the share of readings where the survey hardly heard it
#define STRAY_EXCESS 10.0 // dB; a faint anchor comes and goes with the receiver
#define STRAY_CHANCE (1.5F * LOWEST_CHANCE)

typedef enum { VERDICT_DEAD, VERDICT_MOVED, VERDICT_SHIFTED, VERDICT_OK, VERDICT_UNTESTED } Verdict;
static const char *const verdict_names[] = {"dead", "moved", "shifted", "ok", "untested"};

typedef struct {
    double expected, heard, strays;
    double sum, squares;                    // of the readings less the map's levels
    double levels, level_squares, products; // of the map's levels, and of those times the above
    double places; // how often the likeliest place changed; one spot's fading proves nothing
    size_t last_place;
    double shift, scatter, badness;
    double slope, slope_doubt; // of the readings against the map's levels
    Verdict verdict;
} Evidence;

bool health_start(Health *health, const char *model_path) {
    if (!model_file_read(&health->file, model_path)) {
        return false;
    }
    const bool is_ensemble = model_file_part(&health->file, "site", 0) != NULL;
    if (is_ensemble && !ensemble_load(&health->ensemble, &health->file)) {
        return fail_at("%s", model_path);
    }
    if (health->ensemble.map == NULL) {
        return fail("%s has no radio map; make one from the survey with 'rssi-norm | knn-train'",
                    model_path);
    }
    health->kept = NEW(KeptScan, SAMPLE_LIMIT);
    health->heard_counts = NEW(size_t, health->ensemble.chain.norm->anchors.count);
    health->stride = 1;
    return true;
}

bool health_add(Health *health, const Record *record) {
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN);
    }
    const Fingerprint print = norm_read(health->ensemble.chain.norm, record);
    for (size_t i = 0; i < print.count; i++) {
        health->heard_counts[print.heard[i].anchor]++;
    }
    if (print.count == 0 || health->scan_count++ % health->stride != 0) {
        return true;
    }
    if (health->kept_count == SAMPLE_LIMIT) {
        for (size_t i = 0; i < SAMPLE_LIMIT / 2; i++) {
            free(health->kept[2 * i + 1].heard);
            health->kept[i] = health->kept[2 * i];
        }
        health->kept_count /= 2;
        health->stride *= 2;
    }
    health->kept[health->kept_count++] =
        (KeptScan){duplicate(print.heard, print.count, sizeof(Heard)), print.count, print.level};
    return true;
}

static void weigh_readings(const RadioMap *map, const KeptScan *scan, float *probabilities,
                           Evidence *evidence) {
    bool *ignored = map->frame.norm->ignored;
    const Fingerprint print = {scan->heard, scan->count, scan->level};
    for (size_t i = 0; scan->count > 2 && i < scan->count; i++) {
        const size_t anchor = scan->heard[i].anchor;
        if (scan->count <= FEW_ANCHORS) {
            const bool was_ignored = ignored[anchor];
            ignored[anchor] = true;
            radio_map_weigh(map, &print, probabilities);
            ignored[anchor] = was_ignored;
        }
        float level = 0;
        float chance = 0;
        radio_map_expect(map, probabilities, anchor, &level, &chance);
        const double residual = scan->heard[i].strength - map->power_offsets[scan->level] - level;
        const size_t place = floats_largest(probabilities, map->places.count);
        Evidence *own = &evidence[anchor];
        own->places += own->heard++ == 0 || place != own->last_place;
        own->last_place = place;
        own->strays += chance < STRAY_CHANCE && residual > STRAY_EXCESS;
        own->sum += residual;
        own->squares += residual * residual;
        own->levels += level;
        own->level_squares += (double)level * level;
        own->products += level * residual;
    }
}

static void gather(const Health *health, Evidence *evidence) {
    RadioMap *map = health->ensemble.map;
    const size_t anchors = map->frame.norm->anchors.count;
    float *probabilities = NEW(float, map->stride);
    float *visits = NEW(float, map->stride);
    radio_map_set_scoring(map, map->scoring);
    for (size_t anchor = 0; anchor < anchors; anchor++) {
        evidence[anchor] = (Evidence){.verdict = evidence[anchor].verdict};
    }
    for (size_t i = 0; i < health->kept_count; i++) {
        const KeptScan *scan = &health->kept[i];
        radio_map_weigh(map, &(Fingerprint){scan->heard, scan->count, scan->level}, probabilities);
        for (size_t place = 0; place < map->places.count; place++) {
            visits[place] += probabilities[place];
        }
        weigh_readings(map, scan, probabilities, evidence);
    }
    for (size_t anchor = 0; anchor < anchors; anchor++) {
        float level = 0;
        float chances = 0;
        radio_map_expect(map, visits, anchor, &level, &chances);
        // The map gives every anchor a small chance everywhere, which is no promise.
        const double sure = fmax(0, chances - LOWEST_CHANCE * (double)health->kept_count);
        evidence[anchor].expected = sure * (double)health->scan_count / (double)health->kept_count;
    }
    free(visits);
    free(probabilities);
}

static void fit_readings(Evidence *own) {
    const double level = own->levels / own->heard;
    const double level_variance = fmax(0.01, own->level_squares / own->heard - level * level);
    own->shift = own->heard > 0 ? own->sum / own->heard : NAN;
    own->scatter = sqrt(fmax(1, own->squares / own->heard - own->shift * own->shift));
    own->slope = 1 + (own->products / own->heard - level * own->shift) / level_variance;
    own->slope_doubt = own->scatter / sqrt(level_variance * fmin(own->places, MOST_PLACES));
}

// Above 1 for an anchor that has moved: its readings do not rise and fall with the map, or scatter
// about it, or come from where it was never heard.
static double movement(const Evidence *own, double usual_slope, double usual_scatter,
                       size_t anchors) {
    const double luck = own->slope_doubt * (1 + log((double)anchors + 1) / 3); // more, among many
    const double flatness =
        (usual_slope - own->slope) / ((1 - MOVED_SLOPE) * fabs(usual_slope) + luck);
    const double scatter = own->scatter / (usual_scatter * (1 + 1.5 / sqrt(own->places)));
    return fmax(fmax(flatness, scatter / MOVED_SCATTER), own->strays / own->heard / MOVED_STRAYS);
}

// Sets each anchor's shift against the others', and returns theirs: the device's own offset.
static double compare(Evidence *evidence, size_t anchors) {
    double *shifts = NEW(double, 3 * anchors);
    double *scatters = shifts + anchors, *slopes = scatters + anchors;
    size_t count = 0;
    for (Evidence *own = evidence; own < evidence + anchors; own++) {
        fit_readings(own);
        if (own->heard >= LEAST_READINGS && own->verdict >= VERDICT_OK) {
            shifts[count] = own->shift;
            slopes[count] = own->slope;
            scatters[count++] = own->scatter;
        }
    }
    const double offset = quantile(shifts, count, 0.5);
    const double usual_scatter = quantile(scatters, count, 0.5);
    const double usual_slope = quantile(slopes, count, 0.5);
    for (Evidence *own = evidence; own < evidence + anchors; own++) {
        own->shift -= offset;
        const double shift = fabs(own->shift) / (LEAST_SHIFT + usual_scatter / sqrt(own->places));
        const double move = movement(own, usual_slope, usual_scatter, count);
        const bool tested =
            count > 3 && own->heard >= LEAST_READINGS && own->places >= LEAST_PLACES;
        own->badness = tested ? fmax(shift, move) : 0;
        if (own->verdict >= VERDICT_OK) {
            own->verdict = tested ? VERDICT_OK : VERDICT_UNTESTED;
        } else if (own->verdict != VERDICT_DEAD) {
            own->verdict = move > 1 || move > shift ? VERDICT_MOVED : VERDICT_SHIFTED;
        }
    }
    free(shifts);
    return offset;
}

// A bad anchor casts doubt on the good ones, so only the worst are condemned in each round.
static bool condemn(const Health *health, Evidence *evidence, size_t anchors, bool all) {
    double worst = 1;
    bool any = false;
    for (size_t anchor = 0; anchor < anchors; anchor++) {
        Evidence *own = &evidence[anchor];
        if (own->verdict >= VERDICT_OK && own->expected >= LEAST_READINGS &&
            (double)health->heard_counts[anchor] < DEAD_SHARE * own->expected) {
            own->verdict = VERDICT_DEAD;
            any = health->ensemble.chain.norm->ignored[anchor] = true;
        }
        worst = own->verdict >= VERDICT_OK ? fmax(worst, own->badness) : worst;
    }
    const double bar = all ? 1 : any ? INFINITY : fmax(1, 0.9 * worst);
    for (size_t anchor = 0; anchor < anchors; anchor++) {
        if (evidence[anchor].verdict >= VERDICT_OK && evidence[anchor].badness > bar) {
            evidence[anchor].verdict = VERDICT_MOVED; // or shifted, as the next comparison tells
            any = health->ensemble.chain.norm->ignored[anchor] = true;
        }
    }
    return any;
}

bool health_to_json(Health *health, json_object **report) {
    if (health->kept_count == 0) {
        return fail("no scan heard an anchor of %s; is it this site's model?", health->file.path);
    }
    const Names *names = &health->ensemble.chain.norm->anchors;
    Evidence *evidence = NEW(Evidence, names->count);
    for (size_t anchor = 0; anchor < names->count; anchor++) {
        evidence[anchor].verdict = VERDICT_UNTESTED;
    }
    double offset = 0;
    for (int round = 1;; round++) {
        gather(health, evidence);
        offset = compare(evidence, names->count);
        if (round > MOST_ROUNDS || !condemn(health, evidence, names->count, round == MOST_ROUNDS)) {
            break;
        }
    }
    *report = json_object_new_object();
    json_put_count(*report, "scans", health->scan_count);
    json_put_number(*report, "device_offset", offset);
    json_object *list = json_put_array(*report, "anchors");
    for (Verdict verdict = 0; verdict <= VERDICT_UNTESTED; verdict++) {
        for (size_t anchor = 0; anchor < names->count; anchor++) {
            if (evidence[anchor].verdict == verdict) {
                json_object *entry = json_put_object(list, NULL);
                json_put_text(entry, "name", names->items[anchor]);
                json_put_text(entry, "verdict", text_of(verdict_names[verdict]));
                json_put_count(entry, "heard", health->heard_counts[anchor]);
                json_put_count(entry, "expected", (size_t)round(evidence[anchor].expected));
                json_put_number(entry, "shift", evidence[anchor].shift);
            }
        }
    }
    free(evidence);
    return true;
}

void health_print(json_object *report, Buffer *out) {
    static const ListingColumn columns[] = {{"name", "anchor"},
                                            {"verdict", "verdict"},
                                            {"heard", "heard", "%.0f"},
                                            {"expected", "expected", "%.0f"},
                                            {"shift", "shift dB", "%+.1f"},
                                            {0}};
    json_object *anchors = json_object_object_get(report, "anchors");
    json_object *offset = json_object_object_get(report, "device_offset");
    size_t changed = 0;
    for (size_t i = 0; i < json_length(anchors); i++) {
        const Text verdict =
            json_text(json_object_object_get(json_object_array_get_idx(anchors, i), "verdict"));
        changed += !text_is(verdict, verdict_names[VERDICT_OK]) &&
                   !text_is(verdict, verdict_names[VERDICT_UNTESTED]);
    }
    buffer_printf(out, "%zu of %zu anchors have changed since the survey%s.\n", changed,
                  json_length(anchors), changed > 0 ? "; locate --ignore masks them" : "");
    if (offset != NULL) {
        buffer_printf(out, "All readings together are %+.1f dB from the survey's.\n",
                      json_object_get_double(offset));
    }
    listing_print(anchors, columns, larger(changed, ROWS_SHOWN), out);
}

void health_free(Health *health) {
    for (size_t i = 0; i < health->kept_count; i++) {
        free(health->kept[i].heard);
    }
    free(health->kept);
    free(health->heard_counts);
    ensemble_free(&health->ensemble);
    model_file_free(&health->file);
}
