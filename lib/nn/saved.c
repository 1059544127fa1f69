#include "nn/saved.h"

#include "stream/pack.h"

enum { LAYER_LIMIT = 256, SIDE_LIMIT = 1 << 16, TENSOR_LIMIT = 1 << 24 };
#define WORK_LIMIT 2e10 // multiply-adds for one example

static const char *const kind_names[LAYER_KIND_COUNT] = {"dense", "convolution", "batch-norm",
                                                         "max-pool", "average-pool"};

static bool has_window(LayerKind kind) {
    return kind != LAYER_DENSE && kind != LAYER_BATCH_NORM;
}

typedef struct {
    const char *key;
    Span span;
    bool is_statistic;
} Tensor;

enum { TENSORS = 4 };

static Tensor tensor_of(const Layer *layer, size_t index) {
    const Tensor tensors[TENSORS] = {{"weights", layer->weights, false},
                                     {"biases", layer->biases, false},
                                     {"means", layer->means, true},
                                     {"variances", layer->variances, true}};
    return tensors[index];
}

static float *tensor_values(const Network *network, Tensor tensor) {
    return (tensor.is_statistic ? network->statistics : network->parameters) + tensor.span.start;
}

static void pack_layer(Buffer *out, const Network *network, const Layer *layer) {
    Map map = map_begin(out);
    pack_string(map_key(&map, "kind"), kind_names[layer->kind]);
    pack_size(map_key(&map, "channels"), layer->out.channels);
    if (has_window(layer->kind)) {
        pack_size(map_key(&map, "rows"), layer->window.rows);
        pack_size(map_key(&map, "columns"), layer->window.columns);
        pack_size(map_key(&map, "stride"), layer->window.stride);
        pack_size(map_key(&map, "pad_rows"), layer->window.pad_rows);
        pack_size(map_key(&map, "pad_columns"), layer->window.pad_columns);
    }
    if (layer->activation.rectifies) {
        pack_double(map_key(&map, "slope"), layer->activation.slope);
    }
    for (size_t i = 0; i < TENSORS; i++) {
        const Tensor tensor = tensor_of(layer, i);
        if (tensor.span.count > 0) {
            pack_floats(map_key(&map, tensor.key), tensor_values(network, tensor),
                        tensor.span.count);
        }
    }
}

void network_pack(Buffer *out, const Network *network) {
    Map map = map_begin(out);
    pack_size(map_key(&map, "rows"), network->input.rows);
    pack_size(map_key(&map, "columns"), network->input.columns);
    pack_size(map_key(&map, "channels"), network->input.channels);
    pack_array(map_key(&map, "layers"), network->layer_count);
    for (size_t i = 0; i < network->layer_count; i++) {
        pack_layer(out, network, &network->layers[i]);
    }
}

static bool check_shape(Shape shape) {
    return (double)shape.rows * (double)shape.columns * (double)shape.channels <= TENSOR_LIMIT ||
           fail("a tensor has more than %d values", TENSOR_LIMIT);
}

static bool load_window(const Value *map, LayerKind kind, Shape in, Window *window) {
    // A pool's window must always cover some of the input.
    const size_t share = kind == LAYER_CONVOLUTION ? 1 : 2;
    if (!get_size(map, "rows", 1, SIDE_LIMIT, &window->rows) ||
        !get_size(map, "columns", 1, SIDE_LIMIT, &window->columns) ||
        !get_size(map, "stride", 1, SIDE_LIMIT, &window->stride) ||
        !get_size(map, "pad_rows", 0, window->rows / share, &window->pad_rows) ||
        !get_size(map, "pad_columns", 0, window->columns / share, &window->pad_columns)) {
        return false;
    }
    in.rows += 2 * window->pad_rows;
    in.columns += 2 * window->pad_columns;
    return check_shape(in) && ((window->rows <= in.rows && window->columns <= in.columns) ||
                               fail("the window is larger than its input"));
}

static bool load_activation(const Value *map, Activation *activation) {
    const Value *slope = value_find(map, "slope");
    if (slope != NULL && !(value_number(slope) >= 0 && value_number(slope) <= 1)) {
        return fail("'slope' is not a number from 0 to 1");
    }
    *activation = slope ? LEAKY_RELU((float)value_number(slope)) : LINEAR;
    return true;
}

static bool load_layer(Network *network, const Value *map) {
    Text name;
    size_t channels = 0;
    Window window = {0};
    Activation activation;
    if (!get_text(map, "kind", &name) || !get_size(map, "channels", 1, TENSOR_LIMIT, &channels) ||
        !load_activation(map, &activation)) {
        return false;
    }
    LayerKind kind = 0;
    while (kind < LAYER_KIND_COUNT && !text_is(name, kind_names[kind])) {
        kind++;
    }
    if (kind == LAYER_KIND_COUNT) {
        return fail("the kind '%.*s' is unknown to this release", SHOWN(name));
    }
    if (has_window(kind) && !load_window(map, kind, network_output(network), &window)) {
        return false;
    }
    if (kind == LAYER_DENSE) {
        network_add_dense(network, channels, activation);
    } else if (kind == LAYER_CONVOLUTION) {
        network_add_convolution(network, channels, window, value_find(map, "biases"), activation);
    } else if (kind == LAYER_BATCH_NORM) {
        network_add_batch_norm(network, activation);
    } else {
        (kind == LAYER_MAX_POOL ? network_add_max_pool : network_add_average_pool)(network, window);
    }
    return check_shape(network_output(network));
}

static bool check_tensor_sizes(const Layer *layer, const Value *map) {
    for (size_t i = 0; i < TENSORS; i++) {
        const Tensor tensor = tensor_of(layer, i);
        Text bytes = {0};
        if (tensor.span.count > 0 && !get_bin(map, tensor.key, &bytes)) {
            return false;
        }
        if (bytes.size != tensor.span.count * sizeof(float)) {
            return fail("'%s' does not hold %zu values", tensor.key, tensor.span.count);
        }
    }
    return true;
}

static bool load_tensors(const Network *network, const Layer *layer, const Value *map) {
    for (size_t i = 0; i < TENSORS; i++) {
        const Tensor tensor = tensor_of(layer, i);
        if (tensor.span.count > 0 &&
            !get_floats(map, tensor.key, tensor_values(network, tensor), tensor.span.count)) {
            return false;
        }
    }
    for (size_t i = 0; i < layer->variances.count; i++) {
        if (network->statistics[layer->variances.start + i] < 0) {
            return fail("a variance is negative");
        }
    }
    return true;
}

static double layer_work(const Layer *layer) {
    const size_t pooled = layer->window.rows * layer->window.columns * layer->out.channels;
    return (double)shape_pixels(layer->out) * (double)larger(layer->weights.count, pooled);
}

bool network_load(Network *network, const Value *packed) {
    *network = (Network){0};
    const Value *layers = value_find(packed, "layers");
    const size_t count = value_count(layers);
    if (!get_size(packed, "rows", 1, SIDE_LIMIT, &network->input.rows) ||
        !get_size(packed, "columns", 1, SIDE_LIMIT, &network->input.columns) ||
        !get_size(packed, "channels", 1, TENSOR_LIMIT, &network->input.channels) ||
        !check_shape(network->input)) {
        return fail_at("network");
    }
    if (count == 0 || count > LAYER_LIMIT) {
        return fail("a network must have 1 to %d layers", LAYER_LIMIT);
    }
    double work = 0;
    for (size_t i = 0; i < count; i++) {
        if (!load_layer(network, value_at(layers, i)) ||
            !check_tensor_sizes(&network->layers[i], value_at(layers, i))) {
            return fail_at("layer %zu", i + 1);
        }
        work += layer_work(&network->layers[i]);
    }
    if (work > WORK_LIMIT) {
        return fail("the network needs more than %g operations for each answer", WORK_LIMIT);
    }
    network_allocate(network);
    for (size_t i = 0; i < count; i++) {
        if (!load_tensors(network, &network->layers[i], value_at(layers, i))) {
            return fail_at("layer %zu", i + 1);
        }
    }
    return true;
}
