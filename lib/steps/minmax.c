#include "steps/minmax.h"

#include "stream/pack.h"

#include <float.h>
#include <math.h>

typedef struct {
    size_t width;
    float *lowest, *factor;
} Minmax;

bool minmax_observe(void *fitter, const Record *scan) {
    MinmaxFitter *fit = fitter;
    if (fit->row == NULL) {
        fit->width = scan->feature_count;
        fit->row = NEW(float, fit->width);
    }
    if (!take_features(scan, fit->width, fit->row)) {
        return false;
    }
    if (fit->lowest == NULL) {
        fit->lowest = duplicate(fit->row, fit->width, sizeof(float));
        fit->highest = duplicate(fit->row, fit->width, sizeof(float));
    }
    for (size_t i = 0; i < fit->width; i++) {
        fit->lowest[i] = fit->row[i] < fit->lowest[i] ? fit->row[i] : fit->lowest[i];
        fit->highest[i] = fit->row[i] > fit->highest[i] ? fit->row[i] : fit->highest[i];
    }
    return true;
}

static void share_range(MinmaxFitter *fit) {
    float lowest = INFINITY;
    float highest = -INFINITY;
    for (size_t i = 0; i < fit->width; i++) {
        lowest = fminf(lowest, fit->lowest[i]);
        highest = fmaxf(highest, fit->highest[i]);
    }
    for (size_t i = 0; i < fit->width; i++) {
        fit->lowest[i] = lowest;
        fit->highest[i] = highest;
    }
}

bool minmax_pack(void *fitter, Buffer *fitted) {
    MinmaxFitter *fit = fitter;
    if (fit->shared) {
        share_range(fit);
    }
    Map map = map_begin(fitted);
    pack_size(map_key(&map, "width"), fit->width);
    pack_floats(map_key(&map, "lowest"), fit->lowest, fit->width);
    pack_floats(map_key(&map, "highest"), fit->highest, fit->width);
    return true;
}

void minmax_fitter_free(MinmaxFitter *fitter) {
    free(fitter->row);
    free(fitter->lowest);
    free(fitter->highest);
}

static bool load(const Value *fitted, void **state, size_t *in_width, size_t *out_width) {
    Minmax *minmax = *state = NEW(Minmax, 1);
    if (!get_size(fitted, "width", 1, RECORD_SIZE_LIMIT, &minmax->width) ||
        !get_new_floats(fitted, "lowest", &minmax->lowest, minmax->width) ||
        !get_new_floats(fitted, "highest", &minmax->factor, minmax->width)) {
        return false;
    }
    for (size_t i = 0; i < minmax->width; i++) {
        const double range = (double)minmax->factor[i] - minmax->lowest[i];
        minmax->factor[i] = range < 10 * FLT_EPSILON ? 1 : (float)(1 / range);
    }
    *in_width = *out_width = minmax->width;
    return true;
}

static void scale(const void *state, const float *in, size_t rows, float *out) {
    const Minmax *minmax = state;
    for (size_t row = 0; row < rows; row++, in += minmax->width, out += minmax->width) {
        for (size_t i = 0; i < minmax->width; i++) {
            out[i] = (in[i] - minmax->lowest[i]) * minmax->factor[i];
        }
    }
}

static void release(void *state) {
    Minmax *minmax = state;
    free(minmax->lowest);
    free(minmax->factor);
    free(minmax);
}

const TransformKind minmax_transform = {"minmax", FIELD_FEATURES, load, NULL, scale, release};
