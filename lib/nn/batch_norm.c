// Batch norm in training mode, with its rectifier and the 2 x 2 max pool that may follow it.
#include "math/threads.h"
#include "nn/layers.h"

#include <math.h>

#define MOMENTUM 0.1

// Sums are made in a fixed number of parts, so that they do not depend on the threads.
enum { PART_LIMIT = 16, PART_VALUES = 1 << 15, STRIP_VALUES = 1 << 13 };
enum { CENTRES, INVERSE_DEVIATIONS, SCALES, SHIFTS, GAINS, OFFSETS, ARRAYS };

typedef struct Sweep Sweep;
typedef void Visit(const Sweep *sweep, const Strip *strip, size_t out, double *sums);

// One pass over the input, in strips: pairs of rows if pooled, or else runs of pixels.
struct Sweep {
    const LayerRun *run;
    Visit *visit;
    bool pooled;
    size_t pixels, strip_pixels, strips, parts;
    double *sums; // two for each channel, for each part
};

static float *array(const LayerRun *run, size_t which) {
    return run->workspace + which * run->layer->in.channels;
}

static float *strip_sums(size_t channels) {
    static _Thread_local Scratch scratch;
    return scratch_reserve(&scratch, 2 * channels, sizeof(float));
}

static Strip strip_of(const LayerRun *run, size_t first_pixel, size_t count) {
    const size_t channels = run->layer->in.channels;
    return (Strip){run->in + first_pixel * channels,
                   array(run, SCALES),
                   array(run, SHIFTS),
                   count,
                   channels,
                   channels,
                   .slope = activation_slope(run->layer->activation)};
}

static size_t part_stride(size_t channels) {
    return round_up(2 * channels, 8); // parts share no cache line
}

static void sweep_part(void *context, size_t part) {
    const Sweep *sweep = context;
    const Shape in = sweep->run->layer->in;
    double *sums = sweep->sums + part * part_stride(in.channels);
    memset(sums, 0, 2 * in.channels * sizeof *sums);
    const size_t end = (part + 1) * sweep->strips / sweep->parts;
    for (size_t i = part * sweep->strips / sweep->parts; i < end; i++) {
        const size_t out = i * sweep->strip_pixels;
        Strip strip = strip_of(sweep->run, out, smaller(sweep->strip_pixels, sweep->pixels - out));
        if (sweep->pooled) {
            const size_t row = i / (in.rows / 2) * in.rows + i % (in.rows / 2) * 2;
            strip = strip_of(sweep->run, row * in.columns, in.columns / 2);
            strip.pool_stride = in.columns * in.channels;
        }
        sweep->visit(sweep, &strip, out * in.channels, sums);
    }
}

// Returns the totals of the visits' sums.
static const double *sweep_over(const LayerRun *run, size_t batch, bool pooled, Visit *visit) {
    static _Thread_local Scratch scratch;
    const Shape in = run->layer->in;
    const size_t stride = part_stride(in.channels);
    Sweep sweep = {run, visit, pooled, .pixels = batch * shape_pixels(in)};
    sweep.strip_pixels = pooled ? in.columns / 2 : larger(STRIP_VALUES / in.channels, 32);
    sweep.strips = pooled ? batch * (in.rows / 2) : divide_up(sweep.pixels, sweep.strip_pixels);
    sweep.parts = smaller(divide_up(batch * shape_size(in), PART_VALUES), PART_LIMIT);
    sweep.sums = scratch_reserve(&scratch, sweep.parts * stride, sizeof(double));
    parallel_for(sweep.parts, sweep_part, &sweep);
    for (size_t part = 1; part < sweep.parts; part++) {
        for (size_t i = 0; i < 2 * in.channels; i++) {
            sweep.sums[i] += sweep.sums[part * stride + i];
        }
    }
    return sweep.sums;
}

// Summing about one of the strip's own pixels keeps single precision from cancelling.
static void visit_moments(const Sweep *sweep, const Strip *strip, size_t out, double *sums) {
    (void)sweep, (void)out;
    const size_t channels = strip->channels;
    const float *centres = strip->in + strip->count / 2 * channels;
    float *own = strip_sums(channels);
    kernels->map->moments(strip, centres, own);
    for (size_t i = 0; i < channels; i++) {
        const double centre = centres[i], sum = own[i] + centre * (double)strip->count;
        sums[i] += sum;
        sums[channels + i] += own[channels + i] + centre * (own[i] + sum);
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a Visit
static void visit_normalize(const Sweep *sweep, const Strip *strip, size_t out, double *sums) {
    (void)sums;
    kernels->map->normalize(strip, sweep->run->out + out);
}

void batch_norm_forward(LayerRun *run, size_t batch) {
    const size_t channels = run->layer->in.channels;
    const double count = (double)(batch * shape_pixels(run->layer->in));
    if (run->workspace == NULL) {
        run->workspace = NEW(float, ARRAYS *channels);
    }
    const double *sums = sweep_over(run, batch, false, visit_moments);
    for (size_t i = 0; i < channels; i++) {
        const double mean = sums[i] / count;
        const double variance = fmax(sums[channels + i] / count - mean * mean, 0);
        const double inverse = 1 / sqrt(variance + BATCH_NORM_EPSILON);
        array(run, CENTRES)[i] = (float)mean;
        array(run, INVERSE_DEVIATIONS)[i] = (float)inverse;
        array(run, SCALES)[i] = (float)(run->weights[i] * inverse);
        array(run, SHIFTS)[i] = (float)(run->biases[i] - mean * array(run, SCALES)[i]);
        run->means[i] += (float)(MOMENTUM * (mean - run->means[i]));
        if (count > 1) {
            const double unbiased = variance * count / (count - 1);
            run->variances[i] += (float)(MOMENTUM * (unbiased - run->variances[i]));
        }
    }
    sweep_over(run, batch, run->pools, visit_normalize);
}

static void visit_gradient(const Sweep *sweep, const Strip *strip, size_t out, double *sums) {
    float *own = strip_sums(strip->channels);
    kernels->map->gradient_moments(strip, sweep->run->out_gradient + out,
                                   array(sweep->run, CENTRES), own);
    for (size_t i = 0; i < 2 * strip->channels; i++) {
        sums[i] += own[i];
    }
}

static void unnormalize(const LayerRun *run, const Strip *strip, const float *gradient) {
    kernels->map->unnormalize(strip, gradient, array(run, GAINS), array(run, OFFSETS),
                              run->in_gradient + (strip->in - run->in));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a Visit
static void visit_unnormalize(const Sweep *sweep, const Strip *strip, size_t out, double *sums) {
    (void)sums;
    unnormalize(sweep->run, strip, sweep->run->out_gradient + out);
}

// An odd last row or column misses the pool, but still moves the mean and the variance.
static void unnormalize_unpooled(const LayerRun *run, size_t batch) {
    const Shape in = run->layer->in;
    for (size_t image = 0; image < batch; image++) {
        const size_t first = image * shape_pixels(in);
        if (in.columns % 2 == 1) {
            Strip column = strip_of(run, first + in.columns - 1, in.rows / 2 * 2);
            column.in_stride = in.columns * in.channels;
            unnormalize(run, &column, NULL);
        }
        if (in.rows % 2 == 1) {
            const Strip row = strip_of(run, first + (in.rows - 1) * in.columns, in.columns);
            unnormalize(run, &row, NULL);
        }
    }
}

void batch_norm_backward(LayerRun *run, size_t batch) {
    const size_t channels = run->layer->in.channels;
    const double count = (double)(batch * shape_pixels(run->layer->in));
    const double *sums = sweep_over(run, batch, run->pools, visit_gradient);
    for (size_t i = 0; i < channels; i++) {
        const double inverse = array(run, INVERSE_DEVIATIONS)[i], scale = array(run, SCALES)[i];
        run->bias_gradient[i] = (float)sums[i];
        run->weight_gradient[i] = (float)(sums[channels + i] * inverse);
        const float gain = (float)(-scale * inverse * inverse * sums[channels + i] / count);
        array(run, GAINS)[i] = gain;
        array(run, OFFSETS)[i] =
            (float)(-scale * sums[i] / count - (double)gain * array(run, CENTRES)[i]);
    }
    if (run->in_gradient != NULL) {
        sweep_over(run, batch, run->pools, visit_unnormalize);
        if (run->pools) {
            unnormalize_unpooled(run, batch);
        }
    }
}
