// A network as a member. Its outputs are coordinates, logits over places, or both in that order.
#pragma once

#include "model/places.h"

typedef struct {
    float gain;      // multiplies the features
    bool level_free; // appends one value per anchor that a louder or quieter device barely moves
} NetInput;

size_t net_input_width(const NetInput *input, const Frame *frame);
void net_input_fill(const NetInput *input, const Frame *frame, const Fingerprint *print,
                    const float *features, float *row);
