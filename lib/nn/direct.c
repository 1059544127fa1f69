// Direct convolution, a band of output rows at a time. The product kernel reads each window where
// it lies, in the input or in a padded copy of the band's rows; no matrix of patches is built.
#include "math/arrays.h"
#include "nn/convolution.h"
#include "nn/maps.h"

#include <string.h>

enum { BAND_VALUES = 1 << 15, BAND_LEAST = 48, BAND_MOST = 512, TASK_WORK = 1 << 19 };

typedef struct {
    Convolution c;
    size_t images, rows;      // output rows of each image that are needed
    size_t band_rows, bands;  // of each image
    size_t columns, sections; // the output channels of a task, and the tasks of a band
    const Convolving *convolving;
    const Correlating *correlating;
    size_t parts;
    float *partial_gradients;
} Plan;

typedef struct {
    size_t image, first, rows;
    const float *in; // the first window's corner
    size_t row_stride, pixel_stride;
} Band;

static size_t depth_of(const Convolution *c) {
    return c->rows * c->columns * c->in.channels;
}

void direct_set_weights(Convolution *c, const float *weights) {
    const size_t outputs = c->out.channels;
    pack_panels(matrix_of(weights, outputs), depth_of(c), outputs,
                scratch_reserve(&c->filter, packed_size(depth_of(c), outputs), sizeof(float)));
}

static Plan plan_bands(const Convolution *convolution, size_t batch) {
    Plan plan = {*convolution, .images = batch};
    Convolution *c = &plan.c;
    size_t unit = c->pools ? 2 : 1;
    if (c->rows * c->columns * c->stride * c->spread == 1 && c->pad_rows == 0 &&
        c->pad_columns == 0 && !c->pools) { // each pixel on its own: the batch is one long column
        c->in.rows = c->out.rows = batch * shape_pixels(c->in);
        c->in.columns = c->out.columns = plan.images = 1;
        unit = TILE_ROWS;
    }
    const size_t pixels = smaller(larger(BAND_VALUES / c->in.channels, BAND_LEAST), BAND_MOST);
    plan.rows = c->pools ? c->out.rows / 2 * 2 : c->out.rows;
    const size_t bands = larger((plan.rows * c->out.columns + pixels / 2) / pixels, 1);
    plan.band_rows = round_up(divide_up(plan.rows, bands), unit);
    plan.bands = divide_up(plan.rows, plan.band_rows);
    return plan;
}

static void copy_pixels(const Convolution *c, const float *from, size_t count, float *to) {
    if (c->in_scales != NULL) {
        const Strip strip = {from,           c->in_scales, c->in_shifts, count,
                             c->in.channels, c->in_stride, .slope = 0};
        kernels->map->normalize(&strip, to);
    } else if (c->in_stride == c->in.channels) {
        memcpy(to, from, count * c->in.channels * sizeof *to);
    } else {
        for (size_t i = 0; i < count; i++) {
            memcpy(to + i * c->in.channels, from + i * c->in_stride, c->in.channels * sizeof *to);
        }
    }
}

// Writes row `y` of the padded and spread input, `width` pixels of it.
static void stage_row(const Convolution *c, const float *image, size_t y, size_t width, float *to) {
    const size_t channels = c->in.channels, row = y - (size_t)c->pad_rows; // wraps if above
    if (row % c->spread != 0 || row / c->spread >= c->in.rows) {
        memset(to, 0, width * channels * sizeof *to);
        return;
    }
    const float *from = image + row / c->spread * c->in.columns * c->in_stride;
    if (c->spread > 1) {
        memset(to, 0, width * channels * sizeof *to);
        for (size_t x = 0; x < c->in.columns; x++) {
            const size_t at = x * c->spread + (size_t)c->pad_columns;
            copy_pixels(c, from + x * c->in_stride, at < width, to + smaller(at, width) * channels);
        }
        return;
    }
    const Patch patch = patch_at(c->in, 1, 0, 0, -c->pad_columns, 1, width);
    const size_t left = smaller(patch.left, patch.right);
    memset(to, 0, left * channels * sizeof *to);
    if (left < patch.right) {
        copy_pixels(c, from + (patch.origin + left) * c->in_stride, patch.right - left,
                    to + left * channels);
    }
    memset(to + patch.right * channels, 0, (width - patch.right) * channels * sizeof *to);
}

static Band open_band(const Plan *plan, const float *in, size_t index) {
    static _Thread_local Scratch scratch;
    const Convolution *c = &plan->c;
    Band band = {index / plan->bands, .first = index % plan->bands * plan->band_rows};
    band.rows = smaller(plan->band_rows, plan->rows - band.first);
    const float *image = in + band.image * shape_pixels(c->in) * c->in_stride;
    const size_t height = (band.rows - 1) * c->stride + c->rows;
    const size_t width = (c->out.columns - 1) * c->stride + c->columns;
    const Patch patch =
        patch_at(c->in, c->in_stride, 0, (ptrdiff_t)(band.first * c->stride) - c->pad_rows,
                 -c->pad_columns, height, width);
    const bool inside = c->spread == 1 && patch.top == 0 && patch.left == 0 &&
                        patch.bottom == height && patch.right == width;
    if (inside && c->in_scales == NULL && (c->columns == 1 || c->in_stride == c->in.channels)) {
        band.in = image + patch.origin;
        band.row_stride = patch.row_stride;
        band.pixel_stride = patch.pixel_stride;
        return band;
    }
    band.pixel_stride = c->in.channels;
    band.row_stride = width * c->in.channels;
    float *staged = scratch_reserve(&scratch, height * band.row_stride, sizeof(float));
    if (inside && width == c->in.columns) {
        copy_pixels(c, image + patch.origin, height * width, staged);
    } else {
        for (size_t y = 0; y < height; y++) {
            stage_row(c, image, band.first * c->stride + y, width, staged + y * band.row_stride);
        }
    }
    band.in = staged;
    return band;
}

static const size_t *grid_offsets(size_t rows, size_t row_stride, size_t columns, size_t stride) {
    static _Thread_local Scratch scratch;
    size_t *offsets = scratch_reserve(&scratch, rows * columns, sizeof(size_t));
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < columns; x++) {
            offsets[y * columns + x] = y * row_stride + x * stride;
        }
    }
    return offsets;
}

// The window of each output pixel is a row of the product, in one run for each of its own rows.
static Block band_block(const Convolution *c, const Band *band, size_t channel, size_t channels) {
    Block block = {.rows = band->rows * c->out.columns,
                   .columns = channels,
                   .runs = c->rows,
                   .run_length = c->columns * c->in.channels,
                   .a = band->in,
                   .row_offsets = grid_offsets(band->rows, c->stride * band->row_stride,
                                               c->out.columns, c->stride * band->pixel_stride),
                   .run_stride = band->row_stride,
                   .step = 1,
                   .bias = c->biases ? c->biases + channel : NULL,
                   .slope = activation_slope(c->activation)};
    block_use_packed(&block, c->filter.memory, depth_of(c), c->out.channels, channel);
    return block;
}

static void multiply_and_pool(const Convolution *c, const Band *band, Block *block, float *out) {
    static _Thread_local Scratch scratch;
    const Shape shape = {band->rows, c->out.columns, block->columns};
    block->c_stride = shape.channels;
    block->c = scratch_reserve(&scratch, block->rows * block->c_stride, sizeof(float));
    kernels->product->multiply(block);
    const size_t row = band->image * (c->out.rows / 2) + band->first / 2;
    pool_maps(&(Pooling){shape, SQUARE(2, 2, 0), false, block->c_stride, c->out_stride}, block->c,
              1, out + row * (c->out.columns / 2) * c->out_stride);
}

static void convolve_band(void *context, size_t index) {
    const Plan *plan = context;
    const Convolution *c = &plan->c;
    const Convolving *job = plan->convolving;
    const Band band = open_band(plan, job->in, index / plan->sections);
    const size_t channel = index % plan->sections * plan->columns;
    Block block = band_block(c, &band, channel, smaller(plan->columns, c->out.channels - channel));
    if (c->pools) {
        multiply_and_pool(c, &band, &block, job->out + channel);
        return;
    }
    const size_t at =
        (band.image * c->out.rows + band.first) * c->out.columns * c->out_stride + channel;
    block.c = job->out + at;
    block.start = c->adds ? block.c : NULL;
    block.c_stride = block.start_stride = c->out_stride;
    kernels->product->multiply(&block);
}

static size_t work_of(const Plan *plan) {
    return plan->images * shape_size(plan->c.out) * depth_of(&plan->c);
}

void direct_convolve(const Convolving *job) {
    Plan plan = plan_bands(job->convolution, job->batch);
    plan.convolving = job;
    const size_t bands = plan.images * plan.bands, outputs = plan.c.out.channels;
    // A few bands would load the threads unevenly, so their channels are shared out too.
    const size_t threads = work_of(&plan) < 2 * TASK_WORK ? 1 : threads_available();
    const size_t sections = bands % threads == 0 || bands > 8 * threads ? 1 : threads;
    plan.columns = round_up(divide_up(outputs, sections), kernels->product->panel_width);
    plan.sections = divide_up(outputs, plan.columns);
    parallel_for_if(threads > 1, bands * plan.sections, convolve_band, &plan);
}

// Here each weight of the window is a row of the product, and the band's pixels are the depth.
static void correlate_band(const Plan *plan, size_t index, bool first, float *sums) {
    static _Thread_local Scratch scratch;
    const Convolution *c = &plan->c;
    const Band band = open_band(plan, plan->correlating->in, index);
    const size_t outputs = c->out.channels, pixels = band.rows * c->out.columns;
    const float *gradient = plan->correlating->out_gradient +
                            (band.image * c->out.rows + band.first) * c->out.columns * outputs;
    if (packed_stride(outputs) != outputs) {
        float *panels = scratch_reserve(&scratch, packed_size(pixels, outputs), sizeof(float));
        pack_panels(matrix_of(gradient, outputs), pixels, outputs, panels);
        gradient = panels;
    }
    const bool one_run = c->out.columns == 1;
    Block block = {.rows = depth_of(c),
                   .columns = outputs,
                   .runs = one_run ? 1 : band.rows,
                   .run_length = one_run ? band.rows : c->out.columns,
                   .a = band.in,
                   .row_offsets =
                       grid_offsets(c->rows, band.row_stride, c->columns * c->in.channels, 1),
                   .run_stride = c->stride * band.row_stride,
                   .step = c->stride * (one_run ? band.row_stride : band.pixel_stride),
                   .start = first ? NULL : sums,
                   .start_stride = outputs,
                   .slope = 1,
                   .c_stride = outputs};
    block.c = sums;
    block_use_packed(&block, gradient, pixels, outputs, 0);
    kernels->product->multiply(&block);
}

static float *part_sums(const Plan *plan, size_t part) {
    const size_t size = round_up(depth_of(&plan->c) * plan->c.out.channels, 16);
    return part == 0 ? plan->correlating->weight_gradient
                     : plan->partial_gradients + (part - 1) * size;
}

static void correlate_part(void *context, size_t part) {
    const Plan *plan = context;
    const size_t bands = plan->images * plan->bands, first = part * bands / plan->parts;
    for (size_t i = first; i < (part + 1) * bands / plan->parts; i++) {
        correlate_band(plan, i, i == first, part_sums(plan, part));
    }
}

void direct_correlate(const Correlating *job) {
    static _Thread_local Scratch scratch;
    Plan plan = plan_bands(job->convolution, job->batch);
    const size_t weights = depth_of(&plan.c) * plan.c.out.channels;
    plan.correlating = job;
    plan.parts = smaller(smaller(plan.images * plan.bands, GRADIENT_PARTS),
                         divide_up(work_of(&plan), 2 * TASK_WORK));
    plan.partial_gradients =
        scratch_reserve(&scratch, (plan.parts - 1) * round_up(weights, 16), sizeof(float));
    parallel_for(plan.parts, correlate_part, &plan);
    for (size_t part = 1; part < plan.parts; part++) {
        floats_add_scaled(job->weight_gradient, 1, part_sums(&plan, part), weights);
    }
}
