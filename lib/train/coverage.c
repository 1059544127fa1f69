// Levels are a path-loss trend plus kriged residuals; chances are local averages.
#include "train/coverage.h"

#include "math/arrays.h"
#include "math/kriging.h"
#include "math/matrix.h"
#include "train/path_loss.h"

#define SHADOW_VARIANCE 25.0F // dB squared: what walls add to the trend
#define POINT_VARIANCE 3.0F   // fading that is fixed at one spot, and gone a step away
#define SILENT_VARIANCE 100.0F
#define LENGTH_IN_PITCHES 1.5F // the shadows' correlation length is the sum of these two
#define LENGTH_IN_RESOLUTIONS 4.0F
#define LOCAL_WIDTH 1.0F // in pitches
#define FRINGE 4.1F      // likewise: silent cells this near to hearing ones hint at a faint level
#define HALF_TRUST 2.0F  // scans that give a cell half of its full say
#define AREA_PULL 2.0F   // in scans
#define OTHER_FLOOR 1e6F

static void weigh_locally(Coverage *coverage) {
    const Cells *cells = coverage->cells;
    const size_t count = coverage->places->count;
    const float width = LOCAL_WIDTH * cells->pitch;
    float *totals = NEW(float, count);
    for (size_t cell = 0; cell < cells->count; cell++) {
        const float *distances = coverage->distances + cell * count;
        const float scans = (float)cells->items[cell].count;
        float *weights = coverage->local_weights + cell * count;
        for (size_t place = 0; place < count; place++) {
            weights[place] = -0.5F * distances[place] * distances[place] / (width * width);
            weights[place] = weights[place] < -40 ? -100 : weights[place]; // no denormals
        }
        floats_exp(weights, weights, count);
        floats_blend(weights, scans / (scans + HALF_TRUST), 0, weights, count);
        floats_add_scaled(totals, 1, weights, count);
    }
    for (size_t cell = 0; cell < cells->count; cell++) {
        for (size_t place = 0; place < count; place++) {
            coverage->local_weights[cell * count + place] /= totals[place] + 1e-20F;
        }
    }
    free(totals);
}

void coverage_start(Coverage *coverage) {
    const Cells *cells = coverage->cells;
    const size_t count = coverage->places->count;
    coverage->levels = NEW(float, count);
    coverage->chances = NEW(float, count);
    if (!coverage->survey->spatial) {
        return;
    }
    coverage->distances = NEW(float, cells->count *count);
    coverage->correlations = NEW(float, cells->count *count);
    coverage->local_weights = NEW(float, cells->count *count);
    const float length =
        LENGTH_IN_PITCHES * cells->pitch + LENGTH_IN_RESOLUTIONS * cells->resolution;
    for (size_t cell = 0, at = 0; cell < cells->count; cell++) {
        for (size_t place = 0; place < count; place++, at++) {
            coverage->distances[at] =
                cells->items[cell].floor ==
                        places_floor(coverage->places, &coverage->survey->site, place)
                    ? spot_distance(cells->items[cell].centre, coverage->places->spots[place])
                    : OTHER_FLOOR;
            coverage->correlations[at] = coverage->distances[at] / length;
        }
    }
    matern(coverage->correlations, cells->count * count);
    weigh_locally(coverage);
}

// The cells of one floor that say something about an anchor.
typedef struct {
    size_t *cells;
    Sounding *soundings;
    float *variances;
    size_t count;
    float *gaps; // from each place to the nearest of the cells that heard it
} Patchwork;

static void gather_patchwork(const Coverage *coverage, size_t anchor, int64_t floor,
                             Patchwork *patch) {
    const Cells *cells = coverage->cells;
    const Tally *tally = coverage->tally;
    const size_t count = coverage->places->count;
    const float *readings = tally->counts + anchor * cells->count;
    for (size_t place = 0; place < count; place++) {
        patch->gaps[place] = OTHER_FLOOR;
    }
    for (size_t cell = 0; cell < cells->count; cell++) {
        const float *distances = coverage->distances + cell * count;
        if (readings[cell] > 0 && cells->items[cell].floor == floor) {
            for (size_t place = 0; place < count; place++) {
                const float gap = patch->gaps[place];
                patch->gaps[place] = distances[place] < gap ? distances[place] : gap;
            }
        }
    }
    size_t near = 0;
    for (size_t cell = 0; cell < cells->count; cell++) {
        near += patch->gaps[cell] < FRINGE * cells->pitch && cells->items[cell].floor == floor;
    }
    // Kriging takes cubic time, and thousands of zones make as many cells; an even sample will do.
    const size_t wanted = smaller(near, USUAL_CELL_LIMIT);
    patch->count = 0;
    for (size_t cell = 0, seen = 0; cell < cells->count; cell++) {
        if (patch->gaps[cell] < FRINGE * cells->pitch && cells->items[cell].floor == floor &&
            ++seen * wanted > patch->count * near) {
            const bool heard = readings[cell] > 0;
            const float variance =
                heard ? POINT_VARIANCE + tally->variance / readings[cell] : SILENT_VARIANCE;
            patch->soundings[patch->count] =
                (Sounding){cells->items[cell].centre,
                           heard ? tally->means[anchor * cells->count + cell] : tally->faintest,
                           1 / (variance + SHADOW_VARIANCE)};
            patch->variances[patch->count] = variance;
            patch->cells[patch->count++] = cell;
        }
    }
}

static void krige(Coverage *coverage, const Patchwork *patch) {
    const size_t count = patch->count, places = coverage->places->count;
    const float pitch = coverage->cells->pitch;
    const PathLoss trend = path_loss_fit(patch->soundings, count, pitch);
    float *covariance = NEW(float, count *count + count + places);
    float *values = covariance + count * count, *shadows = values + count;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            covariance[i * count + j] =
                coverage->correlations[patch->cells[i] * places + patch->cells[j]];
        }
        covariance[i * count + i] += patch->variances[i] / SHADOW_VARIANCE;
        values[i] = patch->soundings[i].level - path_loss_at(&trend, patch->soundings[i].spot);
    }
    kriging_solve(covariance, values, count);
    for (size_t i = 0; i < count; i++) {
        floats_add_scaled(shadows, values[i], coverage->correlations + patch->cells[i] * places,
                          places);
    }
    for (size_t place = 0; place < places; place++) {
        if (patch->gaps[place] < fminf(2 * FRINGE * pitch, OTHER_FLOOR)) {
            coverage->levels[place] =
                shadows[place] + path_loss_at(&trend, coverage->places->spots[place]);
        }
    }
    free(covariance);
}

static void interpolate(Coverage *coverage, size_t anchor) {
    const Cells *cells = coverage->cells;
    const size_t places = coverage->places->count;
    const float *readings = coverage->tally->counts + anchor * cells->count;
    Patchwork patch = {NEW(size_t, cells->count), NEW(Sounding, cells->count),
                       NEW(float, cells->count), .gaps = NEW(float, places)};
    bool *done = NEW(bool, cells->count);
    for (size_t place = 0; place < places; place++) {
        coverage->levels[place] = coverage->tally->faintest;
        coverage->chances[place] = 0;
    }
    for (size_t cell = 0; cell < cells->count; cell++) {
        if (readings[cell] == 0) {
            continue;
        }
        floats_add_scaled(coverage->chances, readings[cell] / (float)cells->items[cell].count,
                          coverage->local_weights + cell * places, places);
        if (!done[cell]) {
            gather_patchwork(coverage, anchor, cells->items[cell].floor, &patch);
            krige(coverage, &patch);
            for (size_t other = cell; other < cells->count; other++) {
                done[other] |= cells->items[other].floor == cells->items[cell].floor;
            }
        }
    }
    free(done);
    free(patch.cells);
    free(patch.soundings);
    free(patch.variances);
    free(patch.gaps);
}

// Without coordinates each stretch is a place, drawn a little towards the whole of its area.
static void pool_by_area(Coverage *coverage, size_t anchor) {
    const Cells *cells = coverage->cells;
    const float *counts = coverage->tally->counts + anchor * cells->count;
    const float *means = coverage->tally->means + anchor * cells->count;
    struct {
        float scans, readings, sum;
    } *areas = allocate(coverage->survey->site.area_count, sizeof *areas);
    for (size_t i = 0; i < cells->count; i++) {
        areas[cells->items[i].area].scans += (float)cells->items[i].count;
        areas[cells->items[i].area].readings += counts[i];
        areas[cells->items[i].area].sum += counts[i] * means[i];
    }
    for (size_t i = 0; i < cells->count; i++) {
        const size_t area = cells->items[i].area;
        const float level = areas[area].readings > 0 ? areas[area].sum / areas[area].readings
                                                     : coverage->tally->faintest;
        coverage->levels[i] = (counts[i] * means[i] + AREA_PULL * level) / (counts[i] + AREA_PULL);
        coverage->chances[i] = (counts[i] + AREA_PULL * areas[area].readings / areas[area].scans) /
                               ((float)cells->items[i].count + AREA_PULL);
    }
    free(areas);
}

void coverage_fit(Coverage *coverage, size_t anchor) {
    (coverage->survey->spatial ? interpolate : pool_by_area)(coverage, anchor);
}

void coverage_free(Coverage *coverage) {
    free(coverage->levels);
    free(coverage->chances);
    free(coverage->distances);
    free(coverage->correlations);
    free(coverage->local_weights);
}
