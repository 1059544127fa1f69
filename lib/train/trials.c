#include "train/trials.h"

#include "math/threads.h"
#include "train/cells.h"

enum {
    ENOUGH_CELLS = 200, // further folds would cost time and change no choice
    FOLD_LIMIT = 16,
    TRIAL_LIMIT = 2400,
    OPINION_VALUES = 1 << 19, // areas x trials
    FOLDS_PURPOSE = 1000,
};

#define DEVICE_OFFSET 4.0F // dB

#define CELLS_PER_BLOCK 5.0F
#define CLOSE_PITCH 1.3 // in resolutions

// A survey made on the move, whose neighbouring cells share the errors of one pass.
static bool was_walked(const Survey *survey, float resolution) {
    size_t short_steps = 0;
    for (size_t i = 1; i < survey->count; i++) {
        const float step = spot_distance(survey->rows[i].spot, survey->rows[i - 1].spot);
        short_steps += step > 0 && step < resolution;
    }
    return 4 * short_steps > survey->count;
}

static size_t fold_by_cell(Trials *trials, const Survey *survey, size_t folds, Random *random) {
    const Row **rows = NEW(const Row *, survey->count);
    for (size_t i = 0; i < survey->count; i++) {
        rows[i] = &survey->rows[i];
    }
    Cells cells;
    const Lesson whole = {survey, rows, survey->count};
    cells_form(&cells, &whole, CELLS_WITHIN_FLOORS, USUAL_CELL_LIMIT);
    trials->sparseness = fmax(0, 1 - CLOSE_PITCH * cells.resolution / cells.pitch);
    if (was_walked(survey, cells.resolution)) {
        const size_t blocks = larger((size_t)((float)cells.count / CELLS_PER_BLOCK), 2 * folds);
        cells_free(&cells);
        cells_form(&cells, &whole, CELLS_WITHIN_FLOORS, blocks);
    }
    size_t *order = NEW(size_t, cells.count);
    for (size_t i = 0; i < cells.count; i++) {
        order[i] = i;
    }
    random_shuffle(random, order, cells.count);
    for (size_t i = 0; i < cells.count; i++) {
        const Cell *cell = &cells.items[order[i]];
        for (size_t j = 0; j < cell->count; j++) {
            trials->folds[cell->rows[j] - survey->rows] = i % folds;
        }
    }
    folds = smaller(folds, cells.count);
    size_t run = 0;
    if (cells.count > 1 && folds > 1) {
        run = smaller(smaller(folds, FOLD_LIMIT),
                      larger(2, divide_up(ENOUGH_CELLS * folds, cells.count)));
        trials->cell_count = cells.count * run / folds;
    }
    cells_free(&cells);
    free(order);
    free((void *)rows);
    return run;
}

typedef struct {
    size_t size, seen, series_count, series_seen;
    int64_t series;
} Recording;

// An area recorded in several series loses whole series; otherwise, unbroken stretches.
static size_t fold_by_stretch(Trials *trials, const Survey *survey, size_t folds) {
    Recording *recordings = NEW(Recording, survey->site.area_count);
    for (size_t i = 0; i < survey->count; i++) {
        Recording *recording = &recordings[survey->rows[i].area];
        recording->series_count +=
            recording->size++ == 0 || recording->series != survey->rows[i].labels.series;
        recording->series = survey->rows[i].labels.series;
    }
    Names series = {0}; // numbered across areas, so that a fold is the same days everywhere
    folds = smaller(folds, FOLD_LIMIT);
    size_t used = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const Row *row = &survey->rows[i];
        Recording *recording = &recordings[row->area];
        const Text key = {(const char *)&row->labels.series, sizeof row->labels.series};
        trials->folds[i] =
            recording->series_count > 1
                ? names_add(&series, key) % folds
                : recording->seen++ * smaller(folds, recording->size) / recording->size;
        used = larger(used, trials->folds[i] + 1);
    }
    trials->cell_count = used * survey->site.area_count;
    names_free(&series);
    free(recordings);
    return used < 2 ? 0 : used;
}

static void choose_rows(Trials *trials, const Survey *survey) {
    const size_t areas = survey->site.area_count;
    const size_t limit = larger(smaller(TRIAL_LIMIT, OPINION_VALUES / areas), 32);
    size_t held = 0;
    for (size_t i = 0; i < survey->count; i++) {
        held += trials->folds[i] < trials->fold_count;
    }
    const size_t copies = survey->frame.norm != NULL ? 2 : 1;
    trials->items = NEW(Trial, copies * smaller(held, limit));
    trials->fold_starts = NEW(size_t, trials->fold_count + 1);
    bool *known = NEW(bool, areas);
    for (size_t fold = 0, credit = 0; held > 0 && fold < trials->fold_count; fold++) {
        memset(known, 0, areas);
        for (size_t i = 0; i < survey->count; i++) {
            known[survey->rows[i].area] |= trials->folds[i] != fold;
        }
        for (size_t i = 0; i < survey->count; i++) {
            credit += trials->folds[i] == fold ? smaller(held, limit) : 0;
            for (size_t copy = 0; credit >= held && copy < copies; copy++) {
                trials->items[trials->count++] =
                    (Trial){&survey->rows[i], copy > 0, known[survey->rows[i].area]};
            }
            credit %= held;
        }
        trials->fold_starts[fold + 1] = trials->count;
    }
    free(known);
}

static void pose_queries(Trials *trials, const Survey *survey, Random *random) {
    const size_t width = survey->frame.width;
    size_t readings = 0;
    for (size_t i = 0; i < trials->count; i++) {
        readings += trials->items[i].row->print.count;
    }
    trials->prints = NEW(Fingerprint, trials->count);
    trials->features = NEW(float, trials->count *width);
    trials->heard = NEW(Heard, readings);
    Heard *heard = trials->heard;
    for (size_t i = 0; i < trials->count; i++) {
        const Row *row = trials->items[i].row;
        const float *features = survey_features(survey, row);
        Fingerprint *print = &trials->prints[i];
        *print = survey->frame.norm != NULL ? row->print : (Fingerprint){0};
        if (trials->items[i].disturbed) {
            const float offset = DEVICE_OFFSET * (float)random_normal(random);
            for (size_t j = 0; j < print->count; j++) {
                heard[j] =
                    (Heard){print->heard[j].anchor, fmaxf(print->heard[j].strength + offset, 0.5F)};
            }
            print->heard = heard;
            heard += print->count;
            features = survey_replay(survey, print, survey->replayed, survey->spare);
        }
        memcpy(trials->features + i * width, features, width * sizeof *features);
    }
}

void trials_plan(Trials *trials, const Survey *survey, double share, uint64_t seed) {
    if (share <= 0) {
        return;
    }
    Random random = random_seeded(seed, FOLDS_PURPOSE);
    const size_t folds = (size_t)fmin(fmax(round(1 / share), 2), USUAL_CELL_LIMIT);
    trials->folds = NEW(size_t, survey->count);
    trials->fold_count = survey->spatial ? fold_by_cell(trials, survey, folds, &random)
                                         : fold_by_stretch(trials, survey, folds);
    if (trials->fold_count > 0) {
        choose_rows(trials, survey);
        pose_queries(trials, survey, &random);
    }
}

void trials_free(Trials *trials) {
    free(trials->items);
    free(trials->prints);
    free(trials->features);
    free(trials->heard);
    free(trials->folds);
    free(trials->fold_starts);
}
