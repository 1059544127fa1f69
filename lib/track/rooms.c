#include "track/rooms.h"

#include <math.h>

#define STAY_SECONDS 20.0 // usual in one area
#define WAYS_OUT 3.0      // areas that one may move on to
#define HIGHEST_ODDS 1e6

void odds_add(Odds *odds, uint32_t area, float value) {
    size_t at = 0;
    while (at < odds->count && odds->areas[at] != area) {
        at++;
    }
    if (at < odds->count) {
        value += odds->odds[at];
    } else if (odds->count < ODDS_LIMIT) {
        odds->count++;
    } else if (value <= odds->odds[--at]) {
        return;
    }
    for (; at > 0 && odds->odds[at - 1] < value; at--) {
        odds->areas[at] = odds->areas[at - 1];
        odds->odds[at] = odds->odds[at - 1];
    }
    odds->areas[at] = area;
    odds->odds[at] = value;
}

float odds_of(const Odds *odds, uint32_t area) {
    for (size_t i = 0; i < odds->count; i++) {
        if (odds->areas[i] == area) {
            return odds->odds[i];
        }
    }
    return 1;
}

static double total_of(const Odds *odds) {
    double total = WAYS_OUT;
    for (size_t i = 0; i < odds->count; i++) {
        total += odds->odds[i];
    }
    return total;
}

double odds_share(const Odds *odds, uint32_t area) {
    return odds_of(odds, area) / total_of(odds);
}

void odds_advance(Odds *odds, double seconds) {
    const double arriving = total_of(odds) * expm1(fmin(seconds / STAY_SECONDS, 50)) / WAYS_OUT;
    for (size_t i = 0; seconds > 0 && i < odds->count; i++) {
        odds->odds[i] = (float)((odds->odds[i] + arriving) / (1 + arriving));
    }
}

Odds odds_join(const Odds *belief, const Odds *evidence, double weight) {
    Odds joined = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        const double odds = odds_of(belief, evidence->areas[i]) * pow(evidence->odds[i], weight);
        odds_add(&joined, evidence->areas[i], (float)fmin(odds, HIGHEST_ODDS));
    }
    for (size_t i = 0; i < belief->count; i++) {
        size_t j = 0;
        while (j < evidence->count && evidence->areas[j] != belief->areas[i]) {
            j++;
        }
        if (j == evidence->count) {
            odds_add(&joined, belief->areas[i], belief->odds[i]);
        }
    }
    return joined;
}
