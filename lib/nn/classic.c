#include "nn/classic.h"

#define SLOPE 0.1F

// The padding is 1 even around a 1 x 1 window, which grows the map by 2.
static void add_block(Network *network, size_t channels, size_t side, Activation activation) {
    network_add_convolution(network, channels, SQUARE(side, 1, 1), false, LINEAR);
    network_add_batch_norm(network, activation);
}

static void add_bottleneck(Network *network, size_t channels) {
    add_block(network, channels / 2, 1, LEAKY_RELU(SLOPE));
    add_block(network, channels, 3, LEAKY_RELU(SLOPE));
}

Network classic_cnn(Shape input, size_t classes) {
    Network network = {.input = input};
    for (size_t channels = 8; channels <= 256; channels *= 2) {
        add_block(&network, channels, 3, LEAKY_RELU(SLOPE));
        if (channels >= 32) {
            add_bottleneck(&network, channels);
        }
        if (channels < 256) {
            network_add_max_pool(&network, SQUARE(2, 2, 0));
        }
    }
    add_bottleneck(&network, 256);
    add_block(&network, 3, 3, RELU);
    network_add_dense(&network, classes, LINEAR);
    return network;
}
