#include "model/blend.h"

#include "math/arrays.h"

#define SOFTNESS 0.3F    // in spreads squared
#define AREA_FLOOR 1e-4F // no area is ever ruled out

// The weighted mean. With `from`, members count for less the further they are from it.
static Spot mean_spot(const Opinion *opinions, size_t stride, const float *weights, size_t count,
                      const Spot *from, float softness) {
    Spot mean = {0};
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        const Opinion *opinion = &opinions[i * stride];
        if (weights[i] > 0 && opinion->has_spot) {
            const float weight =
                from == NULL
                    ? weights[i]
                    : weights[i] / sqrtf(spot_squared_distance(opinion->spot, *from) + softness);
            total += weight;
            mean = spot_between(mean, opinion->spot, weight / total);
        }
    }
    return mean;
}

static float mean_spread(const Opinion *opinions, size_t stride, const float *weights, size_t count,
                         const Spot *centre) {
    float sum = 0;
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        const Opinion *opinion = &opinions[i * stride];
        if (weights[i] > 0 && opinion->has_spot) {
            const float apart = centre == NULL ? 0 : spot_squared_distance(opinion->spot, *centre);
            sum += weights[i] * sqrtf(opinion->spread * opinion->spread + apart);
            total += weights[i];
        }
    }
    return sum / total;
}

void blend_spots(const Opinion *opinions, size_t stride, const float *weights, size_t count,
                 Opinion *blended) {
    size_t voices = 0;
    for (size_t i = 0; i < count; i++) {
        if (weights[i] > 0 && opinions[i * stride].has_spot) {
            blended->spot = opinions[i * stride].spot;
            blended->spread = opinions[i * stride].spread;
            voices++;
        }
    }
    blended->has_spot = voices > 0;
    if (voices < 2) {
        return;
    }
    // Members that agree within their own doubt are averaged; one far astray is outvoted.
    const float spread = mean_spread(opinions, stride, weights, count, NULL);
    const float softness = SOFTNESS * spread * spread + 1e-12F;
    Spot spot = mean_spot(opinions, stride, weights, count, NULL, 0);
    for (int step = 0; step < 3; step++) {
        spot = mean_spot(opinions, stride, weights, count, &spot, softness);
    }
    blended->spot = spot;
    blended->spread = mean_spread(opinions, stride, weights, count, &spot);
}

void blend_areas(const Opinion *opinions, size_t stride, const float *weights, size_t count,
                 size_t area_count, Opinion *blended) {
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        total += opinions[i * stride].has_areas ? weights[i] : 0;
    }
    blended->has_areas = total > 0;
    for (size_t area = 0; area < area_count; area++) {
        blended->areas[area] = (blended->has_areas ? AREA_FLOOR : 1) / (float)area_count;
    }
    for (size_t i = 0; i < count; i++) {
        const Opinion *opinion = &opinions[i * stride];
        if (weights[i] > 0 && opinion->has_areas) {
            floats_add_scaled(blended->areas, (1 - AREA_FLOOR) * weights[i] / total, opinion->areas,
                              area_count);
        }
    }
}

double widening(float misfit) {
    return sqrtf(1 + misfit);
}

void sharpen(float *probabilities, size_t count, double sharpness) {
    const float top = probabilities[floats_largest(probabilities, count)];
    float total = 0, last = 0, raised = 0; // most areas share the lowest probability
    for (size_t i = 0; i < count; i++) {
        if (probabilities[i] != last) {
            last = probabilities[i];
            raised = powf(last / top, (float)sharpness);
        }
        total += probabilities[i] = raised;
    }
    floats_blend(probabilities, 1 / total, 0, probabilities, count);
}

bool areas_share_name(const Labels *a, const Labels *b) {
    if (has_label(a, FIELD_ZONE) || has_label(b, FIELD_ZONE)) {
        return text_equals(a->zone, b->zone);
    }
    return a->floor == b->floor && text_equals(a->point, b->point);
}

// A floor is the sum of its rooms, so it may win without holding the likeliest one.
static size_t on_likeliest_floor(const Site *site, const float *probabilities, size_t best) {
    const Labels *areas = site->areas;
    double floor_sum = 0;
    size_t rival = best;
    for (size_t area = 0; area < site->area_count; area++) {
        if (areas[area].floor == areas[best].floor) {
            floor_sum += probabilities[area];
        } else if (rival == best || probabilities[area] > probabilities[rival]) {
            rival = area;
        }
    }
    double rival_sum = 0;
    for (size_t area = 0; floor_sum < 0.5 && area < site->area_count; area++) {
        rival_sum += areas[area].floor == areas[rival].floor ? probabilities[area] : 0;
    }
    return rival_sum > floor_sum ? rival : best;
}

size_t likeliest_area(const Site *site, const float *probabilities, double *confidence) {
    size_t best = floats_largest(probabilities, site->area_count);
    best = probabilities[best] < 0.5F ? on_likeliest_floor(site, probabilities, best) : best;
    const float negligible = AREA_FLOOR * probabilities[best];
    double sum = 0;
    for (size_t area = 0; area < site->area_count; area++) {
        if (probabilities[area] > negligible &&
            areas_share_name(&site->areas[area], &site->areas[best])) {
            sum += probabilities[area];
        }
    }
    *confidence = fmin(sum, 1);
    return best;
}

void calibration_pack(Map *part, const Calibration *calibration) {
    pack_double(map_key(part, "radius_base"), calibration->radius_base);
    pack_double(map_key(part, "radius_slope"), calibration->radius_slope);
    pack_double(map_key(part, "sharpness"), calibration->sharpness);
    pack_double(map_key(part, "novelty_limit"), calibration->novelty_limit);
}

bool calibration_load(Calibration *calibration, const Value *part) {
    if (!get_number(part, "radius_base", &calibration->radius_base) ||
        !get_number(part, "radius_slope", &calibration->radius_slope) ||
        !get_number(part, "sharpness", &calibration->sharpness) ||
        !get_number(part, "novelty_limit", &calibration->novelty_limit)) {
        return false;
    }
    return (calibration->radius_base >= 0 && calibration->radius_base < 1e9 &&
            calibration->radius_slope >= 0 && calibration->radius_slope < 1e9 &&
            calibration->sharpness >= 0 && calibration->sharpness < 1e3) ||
           fail("the calibration is damaged");
}
