#include "nn/resize.h"

#include "math/arrays.h"
#include "math/threads.h"

#include <string.h>

typedef struct {
    size_t before, after;
    float share; // of `after`
} Sample;

static Sample sample_at(size_t index, size_t from, size_t to) {
    const double centre = ((double)index + 0.5) * (double)from / (double)to - 0.5;
    const size_t before = centre > 0 ? (size_t)centre : 0;
    return (Sample){before, smaller(before + 1, from - 1),
                    centre > 0 ? (float)(centre - (double)before) : 0};
}

static void resize_row(const uint8_t *pixels, Shape from, const Sample *samples, float *out,
                       Shape to) {
    for (size_t x = 0; x < to.columns; x++) {
        for (size_t channel = 0; channel < to.channels; channel++) {
            const uint8_t *source = pixels + (from.channels > 1 ? channel : 0);
            const float left = source[samples[x].before * from.channels];
            const float right = source[samples[x].after * from.channels];
            *out++ = (left + (right - left) * samples[x].share) / UINT8_MAX;
        }
    }
}

void resize_image(const uint8_t *pixels, Shape from, float *out, Shape to) {
    static _Thread_local Scratch sample_room, row_room;
    const size_t width = to.columns * to.channels;
    Sample *samples = scratch_reserve(&sample_room, to.columns, sizeof(Sample));
    for (size_t x = 0; x < to.columns; x++) {
        samples[x] = sample_at(x, from.columns, to.columns);
    }
    // The two source rows in use, already at the new width: an even one and an odd one.
    float *rows = scratch_reserve(&row_room, 2 * width, sizeof(float));
    size_t next_row = 0;
    for (size_t y = 0; y < to.rows; y++, out += width) {
        const Sample sample = sample_at(y, from.rows, to.rows);
        for (next_row = larger(next_row, sample.before); next_row <= sample.after; next_row++) {
            resize_row(pixels + next_row * from.columns * from.channels, from, samples,
                       rows + next_row % 2 * width, to);
        }
        memcpy(out, rows + sample.before % 2 * width, width * sizeof *out);
        floats_blend(out, 1 - sample.share, sample.share, rows + sample.after % 2 * width, width);
    }
}
