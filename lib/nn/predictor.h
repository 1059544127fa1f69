// A network frozen for inference: weights packed, batch norm folded, activations fused.
#pragma once

#include "nn/network.h"

typedef struct Predictor Predictor;

// Keeps nothing of the network, which may then be freed or trained further.
Predictor *predictor_new(const Network *network);

// Any number of examples, back to back. Safe from several threads at once, each of which keeps
// its own workspace. An example's result does not depend on the others.
void predictor_run(const Predictor *predictor, const float *input, size_t count, float *output);
void predictor_free(Predictor *predictor); // takes NULL
