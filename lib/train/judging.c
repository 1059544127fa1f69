#include "train/judging.h"

#include "math/statistics.h"
#include "model/ensemble.h"
#include "model/neighbours.h"

enum { WEIGHT_ROUNDS = 3 };

#define PRIOR_CELLS 40.0F // the priors are worth as much as so many held-out cells
#define LEAST_WEIGHT 0.12F
#define COVERAGE 0.9
#define SPARSE_ALLOWANCE 0.17
#define USUAL_SHARE 0.965 // of held-out scans that must not be unknown
#define NOVELTY_MARGIN 1.05
#define FALSE_MATCHES 0.03 // of held-out scans
#define DRIFT 0.6          // misfit that the months add; a survey made in one day shows none of it

Opinion *opinions_new(size_t count, const Site *site) {
    Opinion *opinions = allocate(count, sizeof(Opinion) + site->area_count * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        opinions[i].areas = (float *)(opinions + count) + i * site->area_count;
    }
    return opinions;
}

static float error_of(const Trial *trial, const Opinion *opinion) {
    return spot_distance(trial->row->spot, opinion->has_spot ? opinion->spot : (Spot){0});
}

static bool names_right_area(const Site *site, const Trial *trial, const float *probabilities,
                             double *confidence) {
    const size_t answer = likeliest_area(site, probabilities, confidence);
    return areas_share_name(&site->areas[answer], &site->areas[trial->row->area]);
}

Score jury_score(const Jury *jury, const Opinion *opinions) {
    double errors = 0;
    double count = 0;
    double hits = 0;
    double askable = 0;
    for (size_t i = 0; i < jury->trials->count; i++) {
        const Trial *trial = &jury->trials->items[i];
        double confidence = 0;
        if (!trial->disturbed) {
            errors += error_of(trial, &opinions[i]);
            count++;
            askable += trial->area_known;
            hits += trial->area_known &&
                    names_right_area(jury->site, trial, opinions[i].areas, &confidence);
        }
    }
    return (Score){jury->site->regresses ? errors / count : NAN,
                   jury->site->area_count > 1 && askable > 0 ? hits / askable : NAN};
}

// Distance, or for areas the Brier score, which is steadier than a hit rate.
static double total_loss(const Jury *jury, const Opinion *opinions) {
    double loss = 0;
    for (size_t i = 0; i < jury->trials->count; i++) {
        const Trial *trial = &jury->trials->items[i];
        if (!jury->by_areas) {
            loss += error_of(trial, &opinions[i]);
            continue;
        }
        for (size_t area = 0; trial->area_known && area < jury->site->area_count; area++) {
            const double miss = opinions[i].areas[area] - (float)(area == trial->row->area);
            loss += miss * miss;
        }
    }
    return loss;
}

size_t jury_choose_variant(const Jury *jury, const Opinion *opinions, size_t variant_count) {
    // With few cells a small gain is luck.
    double least = total_loss(jury, opinions) * (1 - 0.1F / sqrt((double)jury->trials->cell_count));
    size_t best = 0;
    for (size_t variant = 1; variant < variant_count; variant++) {
        const double loss = total_loss(jury, opinions + variant * jury->trials->count);
        if (loss < least) {
            least = loss;
            best = variant;
        }
    }
    return best;
}

static void blend_all(const Jury *jury, const Opinion *opinions, const float *weights, size_t count,
                      Opinion *blended) {
    const size_t trials = jury->trials->count;
    for (size_t i = 0; i < trials; i++) {
        if (jury->by_areas) {
            blend_areas(opinions + i, trials, weights, count, jury->site->area_count, &blended[i]);
        } else {
            blend_spots(opinions + i, trials, weights, count, &blended[i]);
        }
    }
}

void jury_blend(const Jury *jury, const Opinion *opinions, const Weights *weights, size_t count,
                Opinion *blended) {
    blend_all(&(Jury){jury->site, jury->trials, false}, opinions, weights->spots, count, blended);
    blend_all(&(Jury){jury->site, jury->trials, true}, opinions, weights->areas, count, blended);
}

// A member with a small share costs as much time as any other, and changes next to nothing.
static void drop_the_least(float *weights, size_t count) {
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        weights[i] = weights[i] < LEAST_WEIGHT ? 0 : weights[i];
        total += weights[i];
    }
    for (size_t i = 0; i < count; i++) {
        weights[i] /= total;
    }
}

void jury_choose_weights(const Jury *jury, const Opinion *opinions, float *weights, size_t count) {
    Opinion *blended = opinions_new(jury->trials->count, jury->site);
    float best[MEMBER_LIMIT];
    memcpy(best, weights, count * sizeof *best);
    blend_all(jury, opinions, best, count, blended);
    double least = total_loss(jury, blended);
    // Moves weight between each pair of learners for as long as that helps, in ever smaller steps.
    for (int round = 0; round < WEIGHT_ROUNDS; round++) {
        const float step = 0.2F / (float)(1 << round);
        for (size_t pair = 0; pair < count * count; pair++) {
            const size_t from = pair / count;
            const size_t to = pair % count;
            while (from != to && weights[to] > 0 && best[from] > 0) {
                float tried[MEMBER_LIMIT];
                memcpy(tried, best, count * sizeof *tried);
                tried[to] += fminf(step, best[from]);
                tried[from] -= fminf(step, best[from]);
                blend_all(jury, opinions, tried, count, blended);
                const double loss = total_loss(jury, blended);
                if (!(loss < least * (1 - 1e-5))) {
                    break;
                }
                least = loss;
                memcpy(best, tried, count * sizeof *best);
            }
        }
    }
    const float trust =
        (float)jury->trials->cell_count / ((float)jury->trials->cell_count + PRIOR_CELLS);
    for (size_t i = 0; i < count; i++) {
        weights[i] = fminf(1, weights[i] + trust * (best[i] - weights[i]));
    }
    drop_the_least(weights, count);
    free(blended);
}

// Tries radii from proportional to the spread to constant, each scaled to the coverage, and keeps
// the one with the least pinball loss. In a sparse survey a held-out point is further from the rest
// than any real position is, so fewer of those need to be covered.
static void calibrate_radius(const Jury *jury, const Opinion *blended, const Opinion *misfits,
                             Calibration *calibration) {
    static const double bases[] = {0.05, 0.3, 1, 3, 1000};
    const size_t count = jury->trials->count;
    const double coverage = COVERAGE - SPARSE_ALLOWANCE * jury->trials->sparseness;
    double *ratios = NEW(double, 2 * count), *reaches = ratios + count;
    double usual = 1e-9;
    for (size_t i = 0; i < count; i++) {
        usual += blended[i].spread / (double)count;
    }
    double least = INFINITY;
    for (size_t choice = 0; choice < COUNT_OF(bases); choice++) {
        const double base = bases[choice] * usual;
        for (size_t i = 0; i < count; i++) {
            reaches[i] =
                (base + blended[i].spread) * widening(misfits != NULL ? misfits[i].novelty : 0);
            ratios[i] = error_of(&jury->trials->items[i], &blended[i]) / reaches[i];
        }
        const double factor = quantile(ratios, count, coverage);
        double loss = 0;
        for (size_t i = 0; i < count; i++) {
            const double over = (ratios[i] - factor) * reaches[i];
            loss += over > 0 ? coverage * over : (coverage - 1) * over;
        }
        if (loss < least) {
            least = loss;
            calibration->radius_base = factor * base;
            calibration->radius_slope = usual > 1e-8 ? factor : 0;
        }
    }
    free(ratios);
}

static double calibrate_sharpness(const Jury *jury, const Opinion *blended) {
    const size_t areas = jury->site->area_count;
    float *probabilities = NEW(float, areas);
    double least = INFINITY;
    double best = 0;
    for (int step = -5; step <= 6; step++) {
        const double sharpness = pow(1.25, step);
        double loss = 1e-3 * abs(step); // on a tie, leave the probabilities as they are
        for (size_t i = 0; i < jury->trials->count; i++) {
            const Trial *trial = &jury->trials->items[i];
            double confidence = 0;
            memcpy(probabilities, blended[i].areas, areas * sizeof *probabilities);
            sharpen(probabilities, areas, sharpness);
            const bool right = names_right_area(jury->site, trial, probabilities, &confidence);
            loss += trial->area_known ? pow(confidence - right, 2) : 0;
        }
        if (loss < least) {
            least = loss;
            best = sharpness;
        }
    }
    free(probabilities);
    return best;
}

Calibration jury_calibrate(const Jury *jury, const Opinion *blended, const Opinion *judged) {
    Calibration calibration = {0};
    const size_t count = jury->trials->count;
    const bool by_map = jury->trials->prints[0].heard != NULL;
    if (jury->site->regresses) {
        calibrate_radius(jury, blended, by_map ? judged : NULL, &calibration);
    }
    if (jury->site->area_count > 1) {
        calibration.sharpness = calibrate_sharpness(jury, blended);
    }
    if (judged != NULL) {
        double *novelties = NEW(double, count);
        for (size_t i = 0; i < count; i++) {
            novelties[i] = scan_novelty(&jury->trials->prints[i], judged[i].novelty);
        }
        // Without readings the judge is k-NN, whose distances have no scale of their own.
        const double usual = quantile(novelties, count, 0.5);
        const double drifted = by_map ? usual + DRIFT : 2 * usual;
        const double unusual = quantile(novelties, count, USUAL_SHARE);
        calibration.novelty_limit = fmax(usual + NOVELTY_MARGIN * (unusual - usual), drifted);
        free(novelties);
    }
    return calibration;
}

double jury_match_limit(const Jury *jury, const Opinion *opinions) {
    const Trials *trials = jury->trials;
    double *distances = NEW(double, trials->count);
    size_t count = 0;
    for (size_t i = 0; i < trials->count; i++) {
        distances[count] = opinions[i].novelty;
        count += !trials->items[i].disturbed && trials->prints[i].count >= RECOGNISABLE_READINGS;
    }
    const double limit = count > 0 ? quantile(distances, count, FALSE_MATCHES) : 0;
    free(distances);
    return limit;
}
