// 3 x 3 convolution by Winograd's F(4 x 4, 3 x 3): tiles are transformed, multiplied at each of
// their 36 positions, and transformed back, with a quarter of the direct multiplications.
// Where the weights are small, each thread takes whole blocks of tiles through its own cache.
// Where they are large, the threads share each phase of one block, and read the weights once.
#include "math/arrays.h"
#include "nn/convolution.h"
#include "nn/maps.h"

enum {
    POSITIONS = 36,
    SKEW = 16,                  // keeps the positions out of each other's cache sets
    OWN_VALUES = 1 << 16,       // transformed values of a thread's own block
    SHARED_VALUES = 1 << 21,    // and of a shared one
    OWN_FILTER_LIMIT = 1 << 14, // inputs x outputs, for blocks of a thread's own
    OWN_GRADIENT_LIMIT = 1 << 11,
    FETCHED_ROW_LIMIT = 1 << 12,
    TASK_VALUES = 512, // channels x tiles in one task of a transform
};

typedef struct {
    const Convolution *c;
    const Convolving *convolving;
    const Correlating *correlating;
    size_t across, per_image, tiles;
    size_t block_tiles, blocks, parts;
    float *sums; // of the gradient: parts x positions x inputs x padded outputs
} Plan;

typedef struct {
    const Plan *plan;
    size_t first, count, task_tiles;
    float *inputs, *outputs; // positions x tiles x channels; in panels, for the gradient
    size_t input_stride, output_stride;
    float *sums;
    bool accumulates;
} Tiles;

static size_t padded(size_t channels) {
    return round_up(channels, kernels->product->lanes);
}

static size_t filter_stride(const Convolution *c) {
    return packed_size(c->in.channels, c->out.channels) + SKEW;
}

static Patch filter_patch(const Convolution *c, size_t input) {
    const size_t outputs = c->out.channels, tap = c->in.channels * outputs;
    return (Patch){input * outputs, 3 * tap, tap, outputs, 0, 3, 0, 3};
}

typedef struct {
    const Convolution *c;
    const float *weights;
} Weights;

// A panel at a time, so that the writes of neighbouring inputs follow each other.
static void expand_panel(void *context, size_t panel) {
    const Weights *job = context;
    const Convolution *c = job->c;
    const size_t width = packed_stride(c->out.channels);
    float *to = (float *)c->filter.memory + panel * width * c->in.channels;
    for (size_t input = 0; input < c->in.channels; input++) {
        Patch patch = filter_patch(c, input);
        patch.channels = smaller(width, c->out.channels - panel * width);
        kernels->winograd->expand_filter(job->weights + panel * width, &patch, to + input * width,
                                         filter_stride(c), 0);
    }
}

void winograd_set_weights(Convolution *c, const float *weights) {
    scratch_reserve(&c->filter, POSITIONS * filter_stride(c), sizeof(float));
    parallel_for(divide_up(c->out.channels, packed_stride(c->out.channels)), expand_panel,
                 &(Weights){c, weights});
}

static Plan plan_blocks(const Convolution *c, size_t batch, size_t own_limit) {
    Plan plan = {c, .across = divide_up(c->out.columns, 4)};
    plan.per_image = divide_up(c->out.rows, 4) * plan.across;
    plan.tiles = batch * plan.per_image;
    const size_t values = POSITIONS * (c->in.channels + c->out.channels);
    const size_t own = larger(OWN_VALUES / values, 4 * TILE_ROWS);
    const bool owned = c->in.channels * c->out.channels <= own_limit && plan.tiles >= 8 * own;
    const size_t most = owned ? own : larger(SHARED_VALUES / values, 9 * TILE_ROWS);
    plan.block_tiles = round_up(divide_up(plan.tiles, divide_up(plan.tiles, most)), TILE_ROWS);
    plan.blocks = divide_up(plan.tiles, plan.block_tiles);
    plan.parts = owned ? plan.blocks : 1;
    return plan;
}

static Tiles open_block(const Plan *plan, size_t block) {
    static _Thread_local Scratch scratch;
    const Convolution *c = plan->c;
    Tiles tiles = {plan, .first = block * plan->block_tiles};
    tiles.count = smaller(plan->block_tiles, plan->tiles - tiles.first);
    tiles.task_tiles = divide_up(TASK_VALUES, larger(c->in.channels, c->out.channels));
    tiles.input_stride = round_up(packed_size(tiles.count, c->in.channels), 2 * SKEW) + SKEW;
    tiles.output_stride = round_up(packed_size(tiles.count, c->out.channels), 2 * SKEW) + SKEW;
    tiles.inputs = scratch_reserve(&scratch, POSITIONS * (tiles.input_stride + tiles.output_stride),
                                   sizeof(float));
    tiles.outputs = tiles.inputs + POSITIONS * tiles.input_stride;
    return tiles;
}

// Walks over the tiles of one task.
typedef struct {
    size_t index, end; // in the block
    size_t image, y, x;
} Cursor;

static Cursor first_tile(const Tiles *tiles, size_t task) {
    const Plan *plan = tiles->plan;
    const size_t index = task * tiles->task_tiles, tile = tiles->first + index;
    return (Cursor){index, smaller(index + tiles->task_tiles, tiles->count), tile / plan->per_image,
                    tile % plan->per_image / plan->across * 4, tile % plan->across * 4};
}

static inline void next_tile(Cursor *at, Shape out) {
    at->index++;
    at->x = at->x + 4 < out.columns ? at->x + 4 : 0;
    if (at->x == 0) {
        at->y = at->y + 4 < out.rows ? at->y + 4 : 0;
        at->image += at->y == 0;
    }
}

static inline Patch input_patch(const Convolution *c, const Cursor *at) {
    return patch_at(c->in, c->in_stride, at->image, (ptrdiff_t)at->y - c->pad_rows,
                    (ptrdiff_t)at->x - c->pad_columns, 6, 6);
}

static inline Patch output_patch(const Convolution *c, const Cursor *at) {
    const size_t shift = c->pools;
    const Shape out = {c->out.rows >> shift, c->out.columns >> shift, c->out.channels};
    return patch_at(out, c->out_stride, at->image, (ptrdiff_t)(at->y >> shift),
                    (ptrdiff_t)(at->x >> shift), 4, 4);
}

// Asks early for the new pixels of the tile below this one, if a row of tiles is small enough to
// wait in the cache. A large batch streams from memory, in an order that hardware foresees badly.
// Unless it is inlined, GCC drops it as having no effect.
static inline __attribute__((always_inline)) void
fetch_below(const Tiles *tiles, const float *map, const Patch *patch, size_t first_row) {
    if (tiles->plan->parts == 1 || patch->row_stride > FETCHED_ROW_LIMIT) {
        return;
    }
    for (size_t y = first_row; y < first_row + 4; y++) {
        const float *row = map + (patch->origin + y * patch->row_stride);
        for (size_t i = 0; i < 4 * patch->pixel_stride; i += SKEW) {
            __builtin_prefetch(row + i, 0, 2);
        }
    }
}

static void expand_inputs(void *context, size_t task) {
    const Tiles *tiles = context;
    const Convolution *c = tiles->plan->c;
    const size_t width = padded(c->in.channels);
    for (Cursor at = first_tile(tiles, task); at.index < at.end; next_tile(&at, c->out)) {
        const Patch patch = input_patch(c, &at);
        fetch_below(tiles, tiles->plan->convolving->in, &patch, 6);
        kernels->winograd->expand_input(tiles->plan->convolving->in, &patch,
                                        tiles->inputs + at.index * width, tiles->input_stride,
                                        kernels->product->panel_width);
    }
}

static void multiply_position(void *context, size_t position) {
    const Tiles *tiles = context;
    const Convolution *c = tiles->plan->c;
    Block block = {.rows = tiles->count,
                   .columns = padded(c->out.channels),
                   .runs = 1,
                   .run_length = c->in.channels,
                   .a = tiles->inputs + position * tiles->input_stride,
                   .row_stride = padded(c->in.channels),
                   .step = 1,
                   .slope = 1,
                   .c = tiles->outputs + position * tiles->output_stride,
                   .c_stride = padded(c->out.channels)};
    block_use_packed(&block, (const float *)c->filter.memory + position * filter_stride(c),
                     c->in.channels, c->out.channels, 0);
    block.prefetch = c->in.channels * c->out.channels > OWN_GRADIENT_LIMIT;
    kernels->product->multiply(&block);
}

static void contract_outputs(void *context, size_t task) {
    const Tiles *tiles = context;
    const Convolution *c = tiles->plan->c;
    const size_t width = padded(c->out.channels);
    for (Cursor at = first_tile(tiles, task); at.index < at.end; next_tile(&at, c->out)) {
        const Patch patch = output_patch(c, &at);
        fetch_below(tiles, tiles->plan->convolving->out, &patch, 4);
        kernels->winograd->contract_output(tiles->outputs + at.index * width, tiles->output_stride,
                                           c->biases, activation_slope(c->activation), c->pools,
                                           tiles->plan->convolving->out, &patch);
    }
}

static void convolve_part(void *context, size_t part) {
    const Plan *plan = context;
    const size_t end = (part + 1) * plan->blocks / plan->parts;
    for (size_t block = part * plan->blocks / plan->parts; block < end; block++) {
        Tiles tiles = open_block(plan, block);
        const size_t tasks = divide_up(tiles.count, tiles.task_tiles);
        parallel_for(tasks, expand_inputs, &tiles);
        parallel_for(POSITIONS, multiply_position, &tiles);
        parallel_for(tasks, contract_outputs, &tiles);
    }
}

void winograd_convolve(const Convolving *job) {
    Plan plan = plan_blocks(job->convolution, job->batch, OWN_FILTER_LIMIT);
    plan.convolving = job;
    plan.parts = smaller(plan.parts, 16 * threads_available());
    parallel_for(plan.parts, convolve_part, &plan);
}

static size_t sums_stride(const Convolution *c) {
    return round_up(c->in.channels * padded(c->out.channels), 2 * SKEW) + SKEW;
}

static void expand_both(void *context, size_t task) {
    const Tiles *tiles = context;
    const Convolution *c = tiles->plan->c;
    const Correlating *job = tiles->plan->correlating;
    const size_t in_width = packed_stride(c->in.channels);
    const size_t out_width = packed_stride(c->out.channels);
    for (Cursor at = first_tile(tiles, task); at.index < at.end; next_tile(&at, c->out)) {
        const Patch in = input_patch(c, &at), out = output_patch(c, &at);
        fetch_below(tiles, job->in, &in, 6);
        fetch_below(tiles, job->out_gradient, &out, 4);
        kernels->winograd->expand_input(job->in, &in, tiles->inputs + at.index * in_width,
                                        tiles->input_stride, tiles->count * in_width);
        kernels->winograd->expand_gradient(job->out_gradient, &out,
                                           tiles->outputs + at.index * out_width,
                                           tiles->output_stride, tiles->count * out_width);
    }
}

// The inputs' channels are the rows of this product, and the tiles its depth.
static void correlate_position(void *context, size_t position) {
    static _Thread_local Scratch scratch;
    const Tiles *tiles = context;
    const Convolution *c = tiles->plan->c;
    const size_t width = packed_stride(c->in.channels);
    size_t *offsets = scratch_reserve(&scratch, c->in.channels + width, sizeof(size_t));
    for (size_t first = 0; first < c->in.channels; first += width) {
        for (size_t i = 0; i < width; i++) {
            offsets[first + i] = first * tiles->count + i;
        }
    }
    Block block = {.rows = c->in.channels,
                   .columns = padded(c->out.channels),
                   .runs = 1,
                   .run_length = tiles->count,
                   .a = tiles->inputs + position * tiles->input_stride,
                   .row_offsets = offsets,
                   .step = width,
                   .slope = 1,
                   .c = tiles->sums + position * sums_stride(c)};
    block.start = tiles->accumulates ? block.c : NULL;
    block.start_stride = block.c_stride = block.columns;
    block_use_packed(&block, tiles->outputs + position * tiles->output_stride, tiles->count,
                     c->out.channels, 0);
    block.prefetch = tiles->plan->parts == 1;
    kernels->product->multiply(&block);
}

static void correlate_part(void *context, size_t part) {
    const Plan *plan = context;
    const size_t first = part * plan->blocks / plan->parts;
    for (size_t block = first; block < (part + 1) * plan->blocks / plan->parts; block++) {
        Tiles tiles = open_block(plan, block);
        tiles.sums = plan->sums + part * POSITIONS * sums_stride(plan->c);
        tiles.accumulates = block > first;
        parallel_for(divide_up(tiles.count, tiles.task_tiles), expand_both, &tiles);
        parallel_for(POSITIONS, correlate_position, &tiles);
    }
}

static void contract_gradient(void *context, size_t input) {
    const Plan *plan = context;
    const Convolution *c = plan->c;
    const size_t stride = sums_stride(c), width = padded(c->out.channels);
    float *sums = plan->sums + input * width;
    for (size_t i = POSITIONS; i < plan->parts * POSITIONS; i++) {
        floats_add_scaled(sums + i % POSITIONS * stride, 1, sums + i * stride, width);
    }
    const Patch patch = filter_patch(c, input);
    kernels->winograd->contract_filter(sums, stride, plan->correlating->weight_gradient, &patch);
}

void winograd_correlate(const Correlating *job) {
    static _Thread_local Scratch scratch;
    Plan plan = plan_blocks(job->convolution, job->batch, OWN_GRADIENT_LIMIT);
    plan.correlating = job;
    plan.parts = smaller(plan.parts, GRADIENT_PARTS);
    plan.sums =
        scratch_reserve(&scratch, plan.parts * POSITIONS * sums_stride(plan.c), sizeof(float));
    parallel_for(plan.parts, correlate_part, &plan);
    parallel_for(plan.c->in.channels, contract_gradient, &plan);
}
