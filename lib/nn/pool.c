#include "math/arrays.h"
#include "math/threads.h"
#include "nn/layers.h"
#include "nn/maps.h"

enum { TASK_VALUES = 1 << 15 };

typedef struct {
    const Pooling *pooling;
    const float *in;
    float *out;
    size_t rows, task_rows; // of the whole batch
} Job;

static Patch window_at(const Pooling *pooling, size_t image, size_t y, size_t x) {
    const Window window = pooling->window;
    return patch_at(
        pooling->in, pooling->in_stride, image, (ptrdiff_t)(y * window.stride - window.pad_rows),
        (ptrdiff_t)(x * window.stride - window.pad_columns), window.rows, window.columns);
}

static float share_of_window(Window window) {
    return 1 / (float)(window.rows * window.columns);
}

static void pool_rows(void *context, size_t index) {
    const Job *job = context;
    const Pooling *pooling = job->pooling;
    const Window window = pooling->window;
    const Shape out = shape_after(pooling->in, window, pooling->in.channels);
    const float scale = pooling->averages ? share_of_window(window) : 0;
    const size_t end = smaller((index + 1) * job->task_rows, job->rows);
    for (size_t row = index * job->task_rows; row < end; row++) {
        for (size_t x = 0, count = 0; x < out.columns; x += count) {
            const Patch patch = window_at(pooling, row / out.rows, row % out.rows, x);
            // Windows that the sides do not cut go together.
            const size_t reach = x * window.stride + window.columns - window.pad_columns;
            count = patch.right - patch.left < window.columns
                        ? 1
                        : (pooling->in.columns - reach) / window.stride + 1;
            kernels->map->pool(job->in, &patch, scale, count, window.stride * pooling->in_stride,
                               job->out + (row * out.columns + x) * pooling->out_stride,
                               pooling->out_stride);
        }
    }
}

void pool_maps(const Pooling *pooling, const float *in, size_t batch, float *out) {
    const Shape shape = shape_after(pooling->in, pooling->window, pooling->in.channels);
    Job job = {pooling, in, .rows = batch * shape.rows,
               .task_rows = divide_up(TASK_VALUES * shape.rows, shape_size(pooling->in))};
    job.out = out;
    parallel_for(divide_up(job.rows, job.task_rows), pool_rows, &job);
}

static Pooling pooling_of(const Layer *layer) {
    return (Pooling){layer->in, layer->window, layer->kind == LAYER_AVERAGE_POOL,
                     layer->in.channels, layer->in.channels};
}

void pool_forward(LayerRun *run, size_t batch) {
    const Pooling pooling = pooling_of(run->layer);
    pool_maps(&pooling, run->in, batch, run->out);
}

// Of equal maxima the first takes the gradient, which is spent by that.
static void pass_to_maximum(const LayerRun *run, size_t in, size_t out) {
    for (size_t i = 0; i < run->layer->in.channels; i++) {
        if (run->in[in + i] == run->out[out + i]) {
            run->in_gradient[in + i] += run->out_gradient[out + i];
            run->out_gradient[out + i] = 0;
        }
    }
}

static void pass_to_window(const LayerRun *run, const Patch *patch, size_t out) {
    for (size_t y = patch->top; y < patch->bottom; y++) {
        for (size_t x = patch->left; x < patch->right; x++) {
            const size_t in = patch->origin + y * patch->row_stride + x * patch->pixel_stride;
            if (run->layer->kind == LAYER_MAX_POOL) {
                pass_to_maximum(run, in, out);
            } else {
                floats_add_scaled(run->in_gradient + in, share_of_window(run->layer->window),
                                  run->out_gradient + out, patch->channels);
            }
        }
    }
}

void pool_backward(LayerRun *run, size_t batch) {
    if (run->in_gradient == NULL) {
        return;
    }
    const Pooling pooling = pooling_of(run->layer);
    const Shape out = run->layer->out;
    memset(run->in_gradient, 0, batch * shape_size(pooling.in) * sizeof(float));
    for (size_t row = 0; row < batch * out.rows; row++) {
        for (size_t x = 0; x < out.columns; x++) {
            const Patch patch = window_at(&pooling, row / out.rows, row % out.rows, x);
            pass_to_window(run, &patch, (row * out.columns + x) * out.channels);
        }
    }
}
