// The trend of an anchor's level across a floor: it falls with the logarithm of the distance from
// wherever the anchor seems to be.
#pragma once

#include "model/site.h"

typedef struct {
    Spot source;
    float height; // of the source above the survey, which rounds off the peak
    float level, slope;
} PathLoss;

typedef struct {
    Spot spot;
    float level, weight;
} Sounding;

// `pitch` is the usual distance between soundings.
PathLoss path_loss_fit(const Sounding *soundings, size_t count, float pitch);
float path_loss_at(const PathLoss *loss, Spot spot);
