// The loops over a site's places against plain ones, for each instruction set.
#include "check.h"
#include "tensors.h"

#include "math/arrays.h"
#include "math/threads.h"

enum { MOST_CLUES = 19 };

static uint8_t *random_bytes(size_t count) {
    uint8_t *bytes = NEW(uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)random_bits(&test_random);
    }
    return bytes;
}

static double plain_score(const Match *match, size_t place) {
    double offset = 0, total = match->priors[place];
    for (const Clue *clue = match->clues; clue < match->clues + match->count; clue++) {
        const double residual = (double)clue->level - match->levels[clue->row + place];
        offset +=
            match->shrink * clue->sharpness * fmax(fmin(residual, match->reach), -match->reach);
        total += (double)match->evidence_step * match->evidence[clue->row + place];
    }
    for (const Clue *clue = match->clues; clue < match->clues + match->count; clue++) {
        const double residual = (double)clue->level - match->levels[clue->row + place] - offset;
        total -= match->misfit_weight * log1p(residual * residual * clue->sharpness);
    }
    return total - match->offset_weight * log1p(offset * offset * match->offset_sharpness);
}

static void check_scores(size_t clue_count, size_t places) {
    uint8_t *levels = random_bytes(MOST_CLUES * places),
            *evidence = random_bytes(MOST_CLUES * places);
    float *priors = random_floats(places), *scores = NEW(float, places);
    Clue clues[MOST_CLUES];
    for (size_t i = 0; i < clue_count; i++) {
        clues[i] =
            (Clue){(float)(255 * random_uniform(&test_random)),
                   (float)(1e-3 * random_uniform(&test_random)), (MOST_CLUES - 1 - i) * places};
    }
    const Match match = {clues,
                         clue_count,
                         places,
                         levels,
                         evidence,
                         priors,
                         .evidence_step = 0.01F,
                         .reach = 30,
                         .shrink = 90,
                         .offset_sharpness = 0.005F,
                         .offset_weight = 1.5F,
                         .misfit_weight = 6.5F};
    kernels->place->score(&match, scores);
    for (size_t place = 0; place < places; place++) {
        CHECK_NEAR(scores[place], plain_score(&match, place), 0.03); // the logarithm is rough
    }
    free(levels);
    free(evidence);
    free(priors);
    free(scores);
}

static double squared_gap(const Cloud *cloud, size_t i, const double from[3]) {
    return pow(cloud->x[i] - from[0], 2) + pow(cloud->y[i] - from[1], 2) +
           pow(cloud->z[i] - from[2], 2);
}

static double plain_centre(const Cloud *cloud, float least, size_t steps, double softness,
                           double centre[3]) {
    for (size_t step = 0; step <= steps; step++) {
        double x = 0, y = 0, z = 0, total = 0;
        for (size_t i = 0; i < cloud->count; i++) {
            const double pull = step > 0 ? 1 / sqrt(squared_gap(cloud, i, centre) + softness) : 1;
            const double weight = cloud->weights[i] > least ? cloud->weights[i] * pull : 0;
            x += weight * cloud->x[i];
            y += weight * cloud->y[i];
            z += weight * cloud->z[i];
            total += weight;
        }
        memcpy(centre, (double[]){x / total, y / total, z / total}, 3 * sizeof *centre);
    }
    double distances = 0, total = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        const double weight = cloud->weights[i] > least ? cloud->weights[i] : 0;
        distances += weight * sqrt(squared_gap(cloud, i, centre));
        total += weight;
    }
    return distances / total;
}

static void check_centre(size_t count, size_t steps) {
    const float least = 0.8F, softness = 0.1F;
    float *all[4], *kept[4];
    for (size_t i = 0; i < 4; i++) {
        all[i] = random_floats(count);
        kept[i] = NEW(float, round_up(count, MATCH_BLOCK));
    }
    all[3][count - 1] = 1;
    const Cloud cloud = {all[0], all[1], all[2], all[3], count};
    const Cloud heavy = {kept[0], kept[1], kept[2], kept[3],
                         kernels->place->sift(&cloud, least, kept)};
    float got[3];
    double wanted[3] = {0};
    const float spread = kernels->place->centre(&heavy, steps, softness, got);
    CHECK_NEAR(spread, plain_centre(&cloud, least, steps, softness, wanted), 1e-5);
    for (size_t axis = 0; axis < 3; axis++) {
        CHECK_NEAR(got[axis], wanted[axis], 1e-5);
    }
    free_each(all, 4);
    free_each(kept, 4);
}

static void check_neighbour_loops(size_t count) {
    float *column = random_floats(count), *before = random_floats(count);
    float *sums = duplicate(before, count, sizeof(float));
    kernels->place->add_minima(sums, 0.25F, column, count);
    for (size_t i = 0; i < count; i++) {
        CHECK(sums[i] == before[i] + fminf(column[i], 0.25F));
        const float bound = i % 2 == 0 ? -0.9F : 0.1F;
        size_t first = i;
        while (first < count && column[first] >= bound) {
            first++;
        }
        CHECK(kernels->place->find_below(column, i, count, bound) == first);
    }
    free_each((float *[]){column, before, sums}, 3);
}

int main(void) {
    for (size_t set = 0; kernels_select(set); set++) {
        for (size_t clues = 0; clues <= MOST_CLUES; clues++) {
            check_scores(clues, (clues % 3 + 1) * MATCH_BLOCK);
        }
        for (size_t count = 1; count < 70; count++) {
            check_centre(count, count % 3);
            check_neighbour_loops(count);
        }
    }
    return check_status();
}
