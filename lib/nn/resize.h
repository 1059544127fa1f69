// Turns an image of bytes into a network's input.
#pragma once

#include "nn/shape.h"

#include <stdint.h>

// Bilinear, as PyTorch's interpolate() with align_corners=False, giving values from 0 to 1.
// The channels are as many on both sides, or one grey channel is repeated.
void resize_image(const uint8_t *pixels, Shape from, float *out, Shape to);
