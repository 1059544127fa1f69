#include "train/tally.h"

enum { OFFSET_ROUNDS = 6, STRENGTHS = 101 };

#define USUAL_VARIANCE 16.0 // dB squared, for a survey with too few repeats to tell
#define USUAL_WEIGHT 100.0  // in readings
#define FAINT_SHARE 0.02

static void average(Tally *tally, const Cells *cells) {
    memset(tally->counts, 0, tally->anchors * tally->cells * sizeof(float));
    for (size_t cell = 0; cell < cells->count; cell++) {
        for (size_t i = 0; i < cells->items[cell].count; i++) {
            const Fingerprint *print = &cells->items[cell].rows[i]->print;
            for (size_t j = 0; j < print->count; j++) {
                const size_t at = print->heard[j].anchor * tally->cells + cell;
                const float strength =
                    print->heard[j].strength - (float)tally->power_offsets[print->level];
                tally->means[at] += (strength - tally->means[at]) / ++tally->counts[at];
            }
        }
    }
}

typedef struct {
    double *sums, *counts; // for each level
    double squares, freedom;
    double histogram[STRENGTHS];
} Residuals;

static void add_residuals(Residuals *residuals, const Tally *tally, size_t cell,
                          const Fingerprint *print) {
    for (size_t j = 0; j < print->count; j++) {
        const size_t at = print->heard[j].anchor * tally->cells + cell;
        const double strength = print->heard[j].strength - tally->power_offsets[print->level];
        const double residual = strength - tally->means[at];
        residuals->sums[print->level] += residual;
        residuals->counts[print->level]++;
        residuals->squares += residual * residual;
        residuals->freedom += 1 - 1 / tally->counts[at];
        residuals->histogram[strength < 0 ? 0 : smaller((size_t)strength, STRENGTHS - 1)]++;
    }
}

static void refine(Tally *tally, const Cells *cells, size_t levels, bool moves_offsets) {
    Residuals residuals = {NEW(double, levels), NEW(double, levels)};
    for (size_t cell = 0; cell < cells->count; cell++) {
        for (size_t i = 0; i < cells->items[cell].count; i++) {
            add_residuals(&residuals, tally, cell, &cells->items[cell].rows[i]->print);
        }
    }
    double readings = 0;
    for (size_t level = 0; level < levels; level++) {
        readings += residuals.counts[level];
        if (moves_offsets && residuals.counts[level] > 0) {
            tally->power_offsets[level] += residuals.sums[level] / residuals.counts[level];
        }
    }
    tally->variance = (float)((residuals.squares + USUAL_WEIGHT * USUAL_VARIANCE) /
                              (residuals.freedom + USUAL_WEIGHT));
    size_t faintest = 0;
    for (double below = 0; faintest + 1 < STRENGTHS; faintest++) {
        below += residuals.histogram[faintest];
        if (below >= FAINT_SHARE * readings) {
            break;
        }
    }
    tally->faintest = (float)faintest;
    free(residuals.sums);
    free(residuals.counts);
}

void tally_readings(Tally *tally, const Cells *cells, const Norm *norm) {
    *tally = (Tally){norm->anchors.count, cells->count};
    tally->counts = NEW(float, tally->anchors * tally->cells);
    tally->means = NEW(float, tally->anchors * tally->cells);
    tally->power_offsets = NEW(double, norm->level_count);
    for (size_t left = norm->level_count > 1 ? OFFSET_ROUNDS : 1; left-- > 0;) {
        average(tally, cells);
        refine(tally, cells, norm->level_count, left > 0);
    }
}

void tally_free(Tally *tally) {
    free(tally->counts);
    free(tally->means);
    free(tally->power_offsets);
}
