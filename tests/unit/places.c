// The loops over a site's places against plain ones, for each instruction set.
#include "check.h"
#include "tensors.h"

#include "math/arrays.h"
#include "math/selection.h"
#include "math/threads.h"

enum { MOST_CLUES = 19, MOST_POINTS = 70 };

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
    uint32_t starts[MOST_POINTS];
    const Cloud cloud = {all[0], all[1], all[2], all[3], count};
    const Cloud heavy = {kept[0], kept[1], kept[2], kept[3],
                         kernels->place->sift(&cloud, least, kept, starts)};
    const size_t lanes = kernels->product->lanes;
    for (size_t i = 0; i < heavy.count; i += lanes) {
        CHECK(heavy.x[i] == cloud.x[starts[i / lanes]]);
    }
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

static void check_distances(size_t term_count, bool by_minima) {
    enum { ROWS = 2 * OVERLAP_BLOCK };
    float *columns = random_floats(term_count * ROWS + 1), *sizes = random_floats(ROWS);
    float *before = random_floats(ROWS), *distances = duplicate(before, ROWS, sizeof(float));
    DenseTerm terms[MOST_CLUES];
    for (size_t i = 0; i < term_count; i++) {
        terms[i] = (DenseTerm){columns + i * ROWS, (float)random_uniform(&test_random)};
    }
    kernels->place->measure(&(Overlap){terms, term_count, ROWS, sizes, 3, by_minima}, distances);
    for (size_t row = 0; row < ROWS; row++) {
        double sum = before[row];
        for (const DenseTerm *term = terms; term < terms + term_count; term++) {
            sum +=
                by_minima ? fminf(term->column[row], term->value) : term->column[row] * term->value;
        }
        CHECK_NEAR(distances[row],
                   by_minima ? 1 - 2 * sum / (3 + sizes[row]) : 3 + sizes[row] - 2 * sum, 1e-4);
    }
    free_each((float *[]){columns, sizes, before, distances}, 4);
}

// Few levels make many ties.
static void check_selection(size_t count, size_t k, float levels) {
    float *values = random_floats(count);
    uint32_t *indexes = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = i % 17 == 5 ? NAN : roundf(values[i] * levels);
    }
    const size_t found = select_least(values, count, k, indexes);
    size_t matched = 0;
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < count; j++) {
            rank += values[j] < values[i] || (values[j] == values[i] && j < i);
        }
        if (rank < k && !isnan(values[i])) {
            CHECK(matched < found && indexes[matched++] == i);
        }
    }
    CHECK(matched == found);
    free(values);
    free(indexes);
}

int main(void) {
    for (size_t set = 0; kernels_select(set); set++) {
        for (size_t clues = 0; clues <= MOST_CLUES; clues++) {
            check_scores(clues, (clues % 3 + 1) * MATCH_BLOCK);
            check_distances(clues, clues % 2 == 0);
        }
        for (size_t count = 1; count < MOST_POINTS; count++) {
            check_centre(count, count % 3);
            check_selection(count * count / 7 + 1, 1 + count * 5 % 73, count % 2 == 0 ? 2 : 1e6F);
        }
    }
    return check_status();
}
