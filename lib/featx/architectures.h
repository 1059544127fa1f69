// The convolutional parts of four ImageNet networks, with the names that timm gives their tensors.
#pragma once

#include "featx/builder.h"

#define IMAGENET_INPUT ((Shape){224, 224, 3})

// Adds every operation, and returns the place of the last activations.
typedef Place Architecture(Builder *builder, Place input);

Architecture build_vgg19, build_vgg16, build_resnet50, build_densenet121;
