#include "nn/convolution.h"
#include "nn/maps.h"
#include "nn/operation.h"

#include <math.h>

// Examples go through all layers a chunk at a time, so that their tensors stay in the cache.
enum { CHUNK_LIMIT = 16 * TILE_ROWS, CHUNK_VALUES = 1 << 16, THREADED_WORK = 1 << 22 };

typedef struct {
    float *scales, *shifts;
} Affine;

typedef struct {
    LayerKind kind;
    Place in, out;
    Window window;
    Activation activation;
    Affine before, after;
    Packed weights;
    Convolution convolution;
} Step;

struct Predictor {
    Shape input;
    Step *steps;
    size_t count, capacity;
    size_t slot_sizes[SLOT_LIMIT]; // for one example
    size_t work;
};

Predictor *predictor_begin(Shape input) {
    Predictor *predictor = NEW(Predictor, 1);
    predictor->input = input;
    return predictor;
}

// norm(x + biases) as x * scales + shifts.
static Affine fold(Norm norm, const float *biases, size_t channels) {
    const Affine affine = {NEW(float, channels), NEW(float, channels)};
    for (size_t i = 0; i < channels; i++) {
        double scale = 1, shift = biases ? biases[i] : 0;
        if (norm.scales != NULL) {
            scale = norm.scales[i] / sqrt(norm.variances[i] + BATCH_NORM_EPSILON);
            shift = (shift - norm.means[i]) * scale + norm.shifts[i];
        }
        affine.scales[i] = (float)scale;
        affine.shifts[i] = (float)shift;
    }
    return affine;
}

static void set_convolution(Step *step, const Operation *operation, const float *weights) {
    const Shape in = step->in.shape;
    Convolution *convolution = &step->convolution;
    *convolution = convolution_of(in, step->window, step->out.shape.channels);
    if (operation->in_norm.scales != NULL) {
        step->before = fold(operation->in_norm, NULL, in.channels);
    }
    convolution->in_stride = step->in.stride;
    convolution->out_stride = step->out.stride;
    convolution->in_scales = step->before.scales;
    convolution->in_shifts = step->before.shifts;
    convolution->biases = step->after.shifts;
    convolution->adds = operation->adds;
    convolution->activation = step->activation;
    convolution->pools = operation->pools;
    convolution_set_weights(convolution, weights);
}

// Returns the multiply-adds for one output pixel.
static size_t set_weights(Step *step, const Operation *operation) {
    const size_t outputs = step->out.shape.channels;
    const size_t depth = step->kind == LAYER_DENSE
                             ? shape_size(step->in.shape)
                             : step->window.rows * step->window.columns * step->in.shape.channels;
    float *scaled =
        operation->norm.scales ? reallocate(NULL, depth * outputs, sizeof(float)) : NULL;
    for (size_t k = 0; k < depth && scaled != NULL; k++) {
        for (size_t i = 0; i < outputs; i++) {
            scaled[k * outputs + i] = operation->weights[k * outputs + i] * step->after.scales[i];
        }
    }
    const float *weights = scaled ? scaled : operation->weights;
    if (step->kind == LAYER_DENSE) {
        packed_set(&step->weights, matrix_of(weights, outputs), depth, outputs);
    } else {
        set_convolution(step, operation, weights);
    }
    free(scaled);
    return depth * outputs;
}

void predictor_add(Predictor *predictor, const Operation *operation) {
    const Place out = operation->out;
    Step step = {operation->kind,
                 operation->in,
                 out,
                 operation->window,
                 operation->activation,
                 .after = fold(operation->norm, operation->biases, out.shape.channels)};
    if (step.kind == LAYER_DENSE || step.kind == LAYER_CONVOLUTION) {
        predictor->work += set_weights(&step, operation) * shape_pixels(out.shape);
    }
    size_t *size = &predictor->slot_sizes[out.slot];
    *size = larger(*size, shape_pixels(out.shape) * out.stride);
    RESERVE(predictor->steps, predictor->capacity, predictor->count + 1);
    predictor->steps[predictor->count++] = step;
}

static Norm norm_of(const Network *network, const Layer *layer) {
    return (Norm){
        network->parameters + layer->weights.start, network->parameters + layer->biases.start,
        network->statistics + layer->means.start, network->statistics + layer->variances.start};
}

Predictor *predictor_new(const Network *network) {
    Predictor *predictor = predictor_begin(network->input);
    Place in = place_in(SLOT_INPUT, network->input);
    for (size_t i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        Operation operation = {layer->kind, in, .window = layer->window};
        if (layer->kind != LAYER_BATCH_NORM) {
            operation.weights = network->parameters + layer->weights.start;
            operation.biases =
                layer->biases.count > 0 ? network->parameters + layer->biases.start : NULL;
            i += network_folds_at(network, i + 1);
        }
        if (network->layers[i].kind == LAYER_BATCH_NORM) {
            operation.norm = norm_of(network, &network->layers[i]);
        }
        operation.activation = network->layers[i].activation;
        operation.pools = layer->kind == LAYER_CONVOLUTION && network_halves_at(network, i + 1);
        i += operation.pools;
        in = operation.out = place_in(in.slot == 1 ? 2 : 1, network->layers[i].out);
        predictor_add(predictor, &operation);
    }
    return predictor;
}

static void run_step(const Step *step, const float *in, size_t batch, float *out) {
    const Shape shape = step->in.shape;
    if (step->kind == LAYER_DENSE) {
        matrix_multiply(&(Product){batch, shape_size(shape), step->out.shape.channels,
                                   matrix_of(in, shape_size(shape)), .packed = &step->weights,
                                   .bias = step->after.shifts, .activation = step->activation,
                                   .sparse = step->in.slot == SLOT_INPUT, .c = out});
    } else if (step->kind == LAYER_CONVOLUTION) {
        convolve(&(Convolving){&step->convolution, batch, in, out});
    } else if (step->kind == LAYER_BATCH_NORM) {
        kernels->map->normalize(&(Strip){in, step->after.scales, step->after.shifts,
                                         batch * shape_pixels(shape), shape.channels,
                                         step->in.stride, 0, activation_slope(step->activation)},
                                out);
    } else {
        pool_maps(&(Pooling){shape, step->window, step->kind == LAYER_AVERAGE_POOL, step->in.stride,
                             step->out.stride},
                  in, batch, out);
    }
}

typedef struct {
    const Predictor *predictor;
    const float *input;
    float *output;
    size_t count, chunk;
} Job;

static void run_chunk(void *context, size_t index) {
    static _Thread_local Scratch scratches[SLOT_LIMIT];
    const Job *job = context;
    const Predictor *predictor = job->predictor;
    const size_t first = index * job->chunk, batch = smaller(job->chunk, job->count - first);

    for (size_t i = 0; i < predictor->count; i++) {
        const Step *step = &predictor->steps[i];
        const size_t slot = step->out.slot;
        const float *in = step->in.slot == SLOT_INPUT
                              ? job->input + first * shape_size(predictor->input)
                              : scratches[step->in.slot].memory;
        float *out =
            scratch_reserve(&scratches[slot], batch * predictor->slot_sizes[slot], sizeof(float));
        run_step(step, in + step->in.offset, batch, out + step->out.offset);
        if (i + 1 == predictor->count) {
            const size_t width = shape_size(step->out.shape);
            memcpy(job->output + first * width, out, batch * width * sizeof(float));
        }
    }
}

void predictor_run(const Predictor *predictor, const float *input, size_t count, float *output) {
    size_t largest = 1;
    for (size_t slot = 0; slot < SLOT_LIMIT; slot++) {
        largest = larger(largest, predictor->slot_sizes[slot]);
    }
    Job job = {predictor, input, .count = count,
               .chunk = smaller(divide_up(CHUNK_VALUES, largest), CHUNK_LIMIT)};
    job.output = output;
    parallel_for_if(count * predictor->work >= THREADED_WORK, divide_up(count, job.chunk),
                    run_chunk, &job);
}

void predictor_free(Predictor *predictor) {
    if (predictor == NULL) {
        return;
    }
    for (size_t i = 0; i < predictor->count; i++) {
        Step *step = &predictor->steps[i];
        free(step->before.scales);
        free(step->before.shifts);
        free(step->after.scales);
        free(step->after.shifts);
        packed_free(&step->weights);
        convolution_free(&step->convolution);
    }
    free(predictor->steps);
    free(predictor);
}
