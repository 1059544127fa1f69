#include "nn/predictor.h"

#include "math/threads.h"

enum { CHUNK = 48 };

struct Predictor {
    Network network;
    Packed *weights;
    size_t widest;
};

Predictor *predictor_new(const Network *network) {
    Predictor *predictor = NEW(Predictor, 1);
    *predictor = (Predictor){network_copy(network), NEW(Packed, network->layer_count), 0};
    for (size_t i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        packed_set(&predictor->weights[i],
                   matrix_of(network->parameters + layer->weights.start, layer->out.channels),
                   shape_size(layer->in), layer->out.channels);
        predictor->widest = larger(predictor->widest, layer->out.channels);
    }
    return predictor;
}

void predictor_run(const Predictor *predictor, const float *input, size_t count, float *output) {
    static _Thread_local Scratch scratch;
    const Network *network = &predictor->network;
    float *room = scratch_reserve(&scratch, 2 * CHUNK * predictor->widest, sizeof(float));
    for (size_t row = 0; row < count; row += CHUNK) {
        const float *in = input + row * shape_size(network->input);
        for (size_t i = 0; i < network->layer_count; i++) {
            const Layer *layer = &network->layers[i];
            float *out = i + 1 == network->layer_count ? output + row * layer->out.channels
                                                       : room + i % 2 * CHUNK * predictor->widest;
            matrix_multiply(
                &(Product){smaller(CHUNK, count - row), shape_size(layer->in), layer->out.channels,
                           matrix_of(in, shape_size(layer->in)), .packed = &predictor->weights[i],
                           .bias = network->parameters + layer->biases.start,
                           .activation = layer->activation, .sparse = i == 0, .c = out});
            in = out;
        }
    }
}

void predictor_free(Predictor *predictor) {
    if (predictor != NULL) {
        for (size_t i = 0; i < predictor->network.layer_count; i++) {
            packed_free(&predictor->weights[i]);
        }
        free(predictor->weights);
        network_free(&predictor->network);
        free(predictor);
    }
}
