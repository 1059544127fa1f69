#include "featx/architectures.h"

#include <stdio.h>

enum { MAIN = SLOT_INPUT + 1, OTHER, NARROW, NARROWER };

#define POINT SQUARE(1, 1, 0)

static Place into(size_t slot, size_t channels) {
    return (Place){.slot = slot, .shape.channels = channels};
}

static size_t other_slot(Place place) {
    return place.slot == MAIN ? OTHER : MAIN;
}

// Simonyan and Zisserman, 2015. Activations and pools take up numbers in the names too.
static Place build_vgg(Builder *builder, Place map, size_t late_depth) {
    builder_scope(builder, "features.");
    for (size_t stage = 0, number = 0; stage < 5; stage++, number++) {
        const size_t depth = stage < 2 ? 2 : late_depth;
        for (size_t i = 0; i < depth; i++, number += 2) {
            char name[24];
            snprintf(name, sizeof name, "%zu", number);
            map = builder_convolve(
                builder, name, true,
                (Operation){.in = map,
                            .out = into(other_slot(map), smaller(64U << stage, 512)),
                            .window = SQUARE(3, 1, 1),
                            .activation = RELU,
                            .pools = i + 1 == depth});
        }
    }
    return map;
}

Place build_vgg19(Builder *builder, Place input) {
    return build_vgg(builder, input, 4);
}

Place build_vgg16(Builder *builder, Place input) {
    return build_vgg(builder, input, 3);
}

static Place convolve_and_norm(Builder *builder, const char *convolution, const char *norm,
                               Operation operation) {
    operation.norm = builder_norm(builder, norm, operation.out.shape.channels);
    return builder_convolve(builder, convolution, false, operation);
}

static Place add_stem(Builder *builder, const char *convolution, const char *norm, Place input,
                      Place out) {
    const Place map = convolve_and_norm(
        builder, convolution, norm,
        (Operation){.in = input, into(NARROW, 64), SQUARE(7, 2, 3), .activation = RELU});
    return builder_add(builder, (Operation){LAYER_MAX_POOL, map, out, .window = SQUARE(3, 2, 1)});
}

static Place add_bottleneck(Builder *builder, Place map, size_t width, size_t stride) {
    Place inner =
        convolve_and_norm(builder, "conv1", "bn1",
                          (Operation){.in = map, into(NARROW, width), POINT, .activation = RELU});
    inner = convolve_and_norm(
        builder, "conv2", "bn2",
        (Operation){.in = inner, into(NARROWER, width), SQUARE(3, stride, 1), .activation = RELU});
    if (map.shape.channels != 4 * width) {
        map = convolve_and_norm(
            builder, "downsample.0", "downsample.1",
            (Operation){.in = map, into(other_slot(map), 4 * width), SQUARE(1, stride, 0)});
    }
    return convolve_and_norm(
        builder, "conv3", "bn3",
        (Operation){.in = inner, map, POINT, .activation = RELU, .adds = true});
}

// He and others, 2016, with the stride on the 3 x 3 convolution.
Place build_resnet50(Builder *builder, Place input) {
    static const size_t depths[] = {3, 4, 6, 3};
    Place map = add_stem(builder, "conv1", "bn1", input, into(MAIN, 64));
    for (size_t stage = 0; stage < COUNT_OF(depths); stage++) {
        for (size_t i = 0; i < depths[stage]; i++) {
            builder_scope(builder, "layer%zu.%zu.", stage + 1, i);
            map = add_bottleneck(builder, map, 64U << stage, stage > 0 && i == 0 ? 2 : 1);
        }
    }
    return map;
}

enum { GROWTH = 32 };

// Each layer writes its channels beside those before it, so nothing is ever concatenated.
static Place dense_block(size_t channels, size_t depth) {
    return (Place){MAIN, .shape.channels = channels, .stride = channels + depth * GROWTH};
}

static Place add_dense_layer(Builder *builder, Place map) {
    const Norm in_norm = builder_norm(builder, "norm1", map.shape.channels);
    const Place inner = convolve_and_norm(
        builder, "conv1", "norm2",
        (Operation){
            .in = map, into(NARROW, 4 * GROWTH), POINT, .activation = RELU, .in_norm = in_norm});
    const Place added = {MAIN, .shape.channels = GROWTH, map.stride, map.shape.channels};
    builder_convolve(builder, "conv2", false, (Operation){.in = inner, added, SQUARE(3, 1, 1)});
    map.shape.channels += GROWTH;
    return map;
}

static Place add_norm(Builder *builder, const char *name, Place map) {
    const Norm norm = builder_norm(builder, name, map.shape.channels);
    return builder_add(builder, (Operation){LAYER_BATCH_NORM, map, .out.slot = NARROW, .norm = norm,
                                            .activation = RELU});
}

// The mean and the 1 x 1 convolution commute; taking the mean first leaves a quarter of the work.
static Place add_transition(Builder *builder, Place map, size_t next_depth) {
    map = add_norm(builder, "norm", map);
    map = builder_add(builder, (Operation){LAYER_AVERAGE_POOL, map, .out.slot = NARROWER,
                                           .window = SQUARE(2, 2, 0)});
    return builder_convolve(
        builder, "conv", false,
        (Operation){.in = map, dense_block(map.shape.channels / 2, next_depth), POINT});
}

// Huang and others, 2017.
Place build_densenet121(Builder *builder, Place input) {
    static const size_t depths[] = {6, 12, 24, 16};
    builder_scope(builder, "features.");
    Place map = add_stem(builder, "conv0", "norm0", input, dense_block(64, depths[0]));
    for (size_t block = 0; block < COUNT_OF(depths); block++) {
        if (block > 0) {
            builder_scope(builder, "features.transition%zu.", block);
            map = add_transition(builder, map, depths[block]);
        }
        for (size_t i = 0; i < depths[block]; i++) {
            builder_scope(builder, "features.denseblock%zu.denselayer%zu.", block + 1, i + 1);
            map = add_dense_layer(builder, map);
        }
    }
    builder_scope(builder, "features.");
    return add_norm(builder, "norm5", map);
}
