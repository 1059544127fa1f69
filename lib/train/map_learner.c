// Fits the radio map: levels by kriging, and chances of being heard by local averaging.
#include "math/arrays.h"
#include "math/kriging.h"
#include "model/radio_map.h"
#include "train/learners.h"
#include "train/tally.h"

enum { CELL_LIMIT = 1200, PLACE_LIMIT = 2400, TABLE_LIMIT = 8 << 20 };

#define FIELD_VARIANCE 64 // dB squared: how much a level varies across the site
#define POINT_VARIANCE 6  // fading that is fixed at one spot, and gone a step away
#define SILENT_VARIANCE 100
#define LOWEST_CHANCE 0.01F
#define HIGHEST_CHANCE 0.95F

typedef struct {
    const Site *site;
    Cells cells;
    Tally tally;
    Places places;
    float length;
    float *levels, *chances; // of the current anchor, at each place
    float *correlations;     // places x cells, 0 across floors; the first places are the cells
    float *closeness;        // places x cells: the weights of a local average
    float *reach;            // places x cells: distances
} Mapping;

static void relate_places(Mapping *mapping) {
    const Cells *cells = &mapping->cells;
    const size_t size = mapping->places.count * cells->count;
    mapping->correlations = NEW(float, size);
    mapping->closeness = NEW(float, size);
    mapping->reach = NEW(float, size);
    const float width = 0.9F * cells->pitch;
    for (size_t place = 0; place < mapping->places.count; place++) {
        const int64_t floor = mapping->site->areas[mapping->places.areas[place]].floor;
        float *correlations = mapping->correlations + place * cells->count;
        float *closeness = mapping->closeness + place * cells->count;
        float *reach = mapping->reach + place * cells->count;
        for (size_t i = 0; i < cells->count; i++) {
            const Cell *cell = &cells->items[i];
            reach[i] = cell->floor == floor
                           ? spot_distance(cell->centre, mapping->places.spots[place])
                           : 1e6F;
            correlations[i] = reach[i] / mapping->length;
            closeness[i] = -0.5F * reach[i] * reach[i] / (width * width);
        }
        matern(correlations, cells->count);
        floats_softmax(closeness, closeness, cells->count);
        for (size_t i = 0; i < cells->count; i++) {
            closeness[i] *= (float)cells->items[i].count / (float)(cells->items[i].count + 2);
        }
        floats_blend(closeness, 1 / floats_sum(closeness, cells->count), 0, closeness,
                     cells->count);
    }
}

static bool is_near_any(const Mapping *mapping, size_t place, const size_t *cells, size_t count) {
    const float *reach = mapping->reach + place * mapping->cells.count;
    for (size_t i = 0; i < count; i++) {
        if (reach[cells[i]] < 2.05F * mapping->cells.pitch) {
            return true;
        }
    }
    return false;
}

// Cells that did not hear the anchor, though a neighbour did, count as weak hints of a faint level.
static void krige_floor(Mapping *mapping, size_t anchor, const size_t *heard, size_t heard_count) {
    const Tally *tally = &mapping->tally;
    const size_t width = mapping->cells.count;
    size_t *patch = NEW(size_t, width);
    float *values = NEW(float, 2 * width);
    size_t count = 0;
    size_t floor_count = 0;
    for (size_t cell = 0; cell < width; cell++) {
        floor_count += mapping->cells.items[cell].floor == mapping->cells.items[heard[0]].floor;
        if (is_near_any(mapping, cell, heard, heard_count)) {
            const size_t at = anchor * width + cell;
            values[count] = tally->counts[at] > 0 ? tally->means[at] : tally->faintest;
            patch[count++] = cell;
        }
    }
    float mean = floats_sum(values, count) / (float)count;
    mean = count < floor_count ? (mean + tally->faintest) / 2 : mean;
    float *covariance = NEW(float, count *count);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            covariance[i * count + j] = mapping->correlations[patch[i] * width + patch[j]];
        }
        const float readings = tally->counts[anchor * width + patch[i]];
        covariance[i * count + i] +=
            (readings > 0 ? POINT_VARIANCE + tally->variance / readings : SILENT_VARIANCE) /
            FIELD_VARIANCE;
        values[i] -= mean;
    }
    kriging_solve(covariance, values, count);
    float *weights = values + width;
    for (size_t i = 0; i < count; i++) {
        weights[patch[i]] = values[i];
    }
    const size_t first = patch[0];
    const size_t span = patch[count - 1] + 1 - first;
    for (size_t place = 0; place < mapping->places.count; place++) {
        if (mapping->site->areas[mapping->places.areas[place]].floor ==
                mapping->cells.items[first].floor &&
            is_near_any(mapping, place, patch, count)) {
            mapping->levels[place] =
                mean +
                floats_dot(mapping->correlations + place * width + first, weights + first, span);
        }
    }
    free(covariance);
    free(values);
    free(patch);
}

static void interpolate(Mapping *mapping, size_t anchor) {
    const Cells *cells = &mapping->cells;
    const float *counts = mapping->tally.counts + anchor * cells->count;
    size_t *heard = NEW(size_t, cells->count);
    bool *done = NEW(bool, cells->count);
    for (size_t place = 0; place < mapping->places.count; place++) {
        mapping->levels[place] = mapping->tally.faintest;
        mapping->chances[place] = 0;
    }
    for (size_t first = 0; first < cells->count; first++) {
        size_t count = 0;
        for (size_t i = first; counts[first] > 0 && (count > 0 || !done[first]) && i < cells->count;
             i++) {
            if (counts[i] > 0 && cells->items[i].floor == cells->items[first].floor) {
                done[heard[count++] = i] = true;
            }
        }
        if (count == 0) {
            continue;
        }
        krige_floor(mapping, anchor, heard, count);
        for (size_t place = 0; place < mapping->places.count; place++) {
            for (size_t i = 0; i < count; i++) {
                mapping->chances[place] += mapping->closeness[place * cells->count + heard[i]] *
                                           counts[heard[i]] / (float)cells->items[heard[i]].count;
            }
        }
    }
    free(done);
    free(heard);
}

// Without coordinates each stretch is a place, drawn a little towards the whole of its area.
static void pool_by_area(Mapping *mapping, size_t anchor) {
    const Cells *cells = &mapping->cells;
    const float *counts = mapping->tally.counts + anchor * cells->count;
    const float *means = mapping->tally.means + anchor * cells->count;
    struct {
        float scans, readings, sum;
    } *areas = allocate(mapping->site->area_count, sizeof *areas);
    for (size_t i = 0; i < cells->count; i++) {
        areas[cells->items[i].area].scans += (float)cells->items[i].count;
        areas[cells->items[i].area].readings += counts[i];
        areas[cells->items[i].area].sum += counts[i] * means[i];
    }
    for (size_t i = 0; i < cells->count; i++) {
        const size_t area = cells->items[i].area;
        const float pull = 2;
        const float level = areas[area].readings > 0 ? areas[area].sum / areas[area].readings
                                                     : mapping->tally.faintest;
        mapping->levels[i] = (counts[i] * means[i] + pull * level) / (counts[i] + pull);
        mapping->chances[i] = (counts[i] + pull * areas[area].readings / areas[area].scans) /
                              ((float)cells->items[i].count + pull);
    }
    free(areas);
}

static uint8_t byte_of(float value) {
    return value < 0 ? 0 : value > 255 ? 255 : (uint8_t)value;
}

static void pack_tables(Mapping *mapping, bool spatial, Map *member) {
    const size_t count = mapping->places.count;
    const size_t size = mapping->tally.anchors * count;
    uint8_t *levels = NEW(uint8_t, 2 * size);
    uint8_t *chances = levels + size;
    mapping->levels = NEW(float, count);
    mapping->chances = NEW(float, count);
    for (size_t anchor = 0; anchor < mapping->tally.anchors; anchor++) {
        (spatial ? interpolate : pool_by_area)(mapping, anchor);
        for (size_t place = 0; place < count; place++) {
            const float chance =
                fminf(fmaxf(mapping->chances[place], LOWEST_CHANCE), HIGHEST_CHANCE);
            levels[anchor * count + place] = byte_of(mapping->levels[place] / LEVEL_STEP + 0.5F);
            chances[anchor * count + place] = byte_of(256 * sqrtf(chance));
        }
    }
    pack_size(map_key(member, "parameters"), 2 * size);
    pack_bin(map_key(member, "levels"), levels, size);
    pack_bin(map_key(member, "chances"), chances, size);
    free(levels);
}

static MapScoring scoring_of(size_t variant) {
    const MapScoring all[] = {
        {3, 0.0625F, 0.65F, 0.35F},
    };
    return all[variant];
}

static void vary(void *state, size_t variant) {
    radio_map_set_scoring(state, scoring_of(variant));
}

static bool fit(const Learner *learner, Lesson *lesson, Map *member) {
    (void)learner;
    const Survey *survey = lesson->survey;
    const Norm *norm = survey->frame.norm;
    const size_t place_limit = smaller(PLACE_LIMIT, TABLE_LIMIT / norm->anchors.count);
    Mapping mapping = {.site = &survey->site};
    cells_form(&mapping.cells, lesson, CELLS_WITHIN_AREAS, smaller(CELL_LIMIT, place_limit));
    cells_to_places(&mapping.cells, survey->spatial, place_limit, &mapping.places);
    tally_readings(&mapping.tally, &mapping.cells, norm);
    mapping.length = 3 * mapping.cells.pitch + 4 * mapping.cells.resolution;
    if (survey->spatial) {
        relate_places(&mapping);
    }
    const MapScoring scoring = scoring_of(lesson->variant);
    places_pack(map_key(member, "places"), &mapping.places);
    pack_doubles(map_key(member, "power_offsets"), mapping.tally.power_offsets, norm->level_count);
    pack_double(map_key(member, "variance"), 1 * mapping.tally.variance + 9);
    pack_double(map_key(member, "offset"), scoring.offset);
    pack_double(map_key(member, "redundancy"), scoring.redundancy);
    pack_double(map_key(member, "presence"), scoring.presence);
    pack_double(map_key(member, "absence"), scoring.absence);
    pack_tables(&mapping, survey->spatial, member);
    free(mapping.levels);
    free(mapping.chances);
    free(mapping.correlations);
    free(mapping.closeness);
    free(mapping.reach);
    tally_free(&mapping.tally);
    places_free(&mapping.places);
    cells_free(&mapping.cells);
    return true;
}

Learner radio_map_learner(void) {
    return (Learner){"radio map",        &radio_map_member, fit,
                     .variant_count = 1, .vary = vary,      .copies = 1};
}
