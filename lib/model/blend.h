// From the members' opinions to one, and from that to honest doubt.
#pragma once

#include "model/member.h"

enum { MEMBER_LIMIT = 16 };

typedef struct {
    float spots[MEMBER_LIMIT], areas[MEMBER_LIMIT];
} Weights;

// Fitted on held-out cells. A zero stands for what could not be fitted.
typedef struct {
    double radius_base, radius_slope; // radius = (base + slope x spread) x widening()
    double sharpness;                 // area probabilities are raised to this power
    double novelty_limit;             // above this a scan fits nowhere
} Calibration;

// `opinions` holds one for each weight, `stride` apart. Leaves novelty alone.
void blend_spots(const Opinion *opinions, size_t stride, const float *weights, size_t count,
                 Opinion *blended);
void blend_areas(const Opinion *opinions, size_t stride, const float *weights, size_t count,
                 size_t area_count, Opinion *blended);

// A scan that the radio map explains badly, as after months of drift, is also further off.
double widening(float misfit);

void sharpen(float *probabilities, size_t count, double sharpness);

// The likeliest area, and the probability that its zone (or else point or floor) is right.
size_t likeliest_area(const Site *site, const float *probabilities, double *confidence);
bool areas_share_name(const Labels *a, const Labels *b);

void calibration_pack(Map *part, const Calibration *calibration);
bool calibration_load(Calibration *calibration, const Value *part);
