// What an image network's outputs stand for, and where its survey was.
#pragma once

#include "nn/shape.h"
#include "stream/pack.h"
#include "stream/record.h"
#include "stream/value.h"

enum { CLASS_LIMIT = 4096 };

// A network may tell apart the survey points of a zone; the zone's probability is then their sum.
typedef struct {
    Labels *places; // each class's label and centre
    size_t count;
    size_t *of_output;
    size_t output_count;
} Classes;

// Writes the probability of each output and each class. Returns the likeliest class.
size_t classes_weigh(const Classes *classes, const float *logits, double sharpness, float *outputs,
                     float *probabilities);
void classes_pack(Map *map, const Classes *classes);
bool classes_load(Classes *classes, const Value *map);
void classes_free(Classes *classes);

// The surveyed places. A signature is the mean row of pixels of the images taken there.
typedef struct {
    size_t count, width;
    Labels *places;
    size_t *outputs;
    float *signatures;
} Spots;

void image_signature(const uint8_t *pixels, Shape shape, float *signature);

// The root mean square difference from the nearest signature. NaN entries are left out.
double spots_novelty(const Spots *spots, const float *signature);

// The radius around `centre` that holds RADIUS_SHARE of the probability; NaN without positions.
#define RADIUS_SHARE 0.9
double spots_radius(const Spots *spots, const Classes *classes, const float *outputs,
                    const Labels *centre);
void spots_pack(Map *map, const Spots *spots);
bool spots_load(Spots *spots, const Value *map, const Classes *classes, size_t width);
void spots_free(Spots *spots);
