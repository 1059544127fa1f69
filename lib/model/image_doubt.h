// How an image model's doubt grows with an image's novelty (see spots_novelty). A network is sure
// of itself at the survey points, and no less sure between them, where it should not be.
#pragma once

#include "nn/shape.h"
#include "stream/pack.h"
#include "stream/value.h"

typedef struct {
    double familiar;  // the usual novelty at a survey point
    double sharpness; // the factor on the logits there
    double fading;    // the power of the novelty by which that factor falls
    double slack;     // the radius that each unit of novelty adds
    double strange;   // the novelty above which a fix is `unknown`
    double row_noise; // the variance of a pixel within an image
} ImageDoubt;

double doubt_sharpness(const ImageDoubt *doubt, double novelty);
double doubt_radius(const ImageDoubt *doubt, double novelty, double radius_over_spots);

// Allows for the extra noise in an image that repeats the rows of a short series.
bool doubt_is_strange(const ImageDoubt *doubt, double novelty, const uint8_t *pixels, Shape shape);

void doubt_pack(Map *map, const ImageDoubt *doubt);
bool doubt_load(ImageDoubt *doubt, const Value *map);
