#include "train/path_loss.h"

#define USUAL_SLOPE 11.0F   // dB for each factor of e in distance, as is usual indoors
#define SLOPE_TRUST 0.1F    // of that figure, in the unit of the weights
#define WANDERING_COST 0.2F // of a source one pitch from the loudest sounding
#define USUAL_HEIGHT 1.2F   // in pitches
#define FINEST_STEP 0.2F    // likewise
#define HEIGHT_COST 6.0F    // of a height that is e times the usual

static float remoteness(const PathLoss *loss, Spot spot) {
    return 0.5F * logf(spot_squared_distance(spot, loss->source) + loss->height * loss->height);
}

float path_loss_at(const PathLoss *loss, Spot spot) {
    return loss->level - loss->slope * remoteness(loss, spot);
}

typedef struct {
    const Sounding *soundings;
    size_t count;
    float pitch;
    Spot loudest;
} Problem;

// Sets the level and slope that suit the source, and returns the cost of it all.
static double fit_line(const Problem *problem, PathLoss *loss) {
    double total = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const Sounding *sounding = &problem->soundings[i];
        const double far = remoteness(loss, sounding->spot), weight = sounding->weight;
        total += weight;
        x += weight * far;
        y += weight * sounding->level;
        xx += weight * far * far;
        xy += weight * far * sounding->level;
        yy += weight * sounding->level * sounding->level;
    }
    xx -= x * x / total;
    xy -= x * y / total;
    yy -= y * y / total;
    const double slope = fmax(0, (SLOPE_TRUST * USUAL_SLOPE - xy) / (SLOPE_TRUST + xx));
    loss->slope = (float)slope;
    loss->level = (float)((y + slope * x) / total);
    return yy + slope * (2 * xy + slope * xx) + SLOPE_TRUST * pow(slope - USUAL_SLOPE, 2) +
           WANDERING_COST * spot_distance(loss->source, problem->loudest) / problem->pitch +
           HEIGHT_COST * pow(logf(loss->height / (USUAL_HEIGHT * problem->pitch)), 2);
}

PathLoss path_loss_fit(const Sounding *soundings, size_t count, float pitch) {
    static const Spot moves[] = {{1}, {-1}, {0, 1}, {0, -1}, {0, 0, 1}, {0, 0, -1}};
    size_t loudest = 0;
    for (size_t i = 1; i < count; i++) {
        loudest = soundings[i].level > soundings[loudest].level ? i : loudest;
    }
    const Problem problem = {soundings, count, pitch, soundings[loudest].spot};
    PathLoss best = {problem.loudest, USUAL_HEIGHT * pitch};
    double least = fit_line(&problem, &best);
    for (float step = 1; step > FINEST_STEP;) {
        const double before = least;
        for (size_t i = 0; i < COUNT_OF(moves); i++) {
            PathLoss tried = best;
            tried.source.x += step * pitch * moves[i].x;
            tried.source.y += step * pitch * moves[i].y;
            tried.height *= exp2f(step * moves[i].z);
            const double cost = fit_line(&problem, &tried);
            if (cost < least - 0.01) {
                least = cost;
                best = tried;
            }
        }
        step /= least < before ? 1 : 2;
    }
    return best;
}
