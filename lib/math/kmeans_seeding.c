#include "math/kmeans_seeding.h"

#include "math/threads.h"

#include <math.h>
#include <string.h>

enum { TRIALS = 8 };

typedef struct {
    Rows rows;
    const float *squares;
    Centres trials;
    float *tried;       // for each row and trial, the distance to the nearest centre
    double *block_sums; // of `tried`
    size_t chosen;      // the trial that became the last centre
    bool is_first;
} Seeding;

static void try_block(void *context, size_t block) {
    const Seeding *job = context;
    const Rows rows = scored_block(job->rows, block);
    const float *scores = centres_score(&job->trials, rows);
    float sums[TRIALS] = {0};
    for (size_t i = 0, row = block * SCORED_ROWS; i < rows.count; i++, row++) {
        float *kept = job->tried + row * TRIALS, tried[TRIALS];
        const float before = job->is_first ? INFINITY : kept[job->chosen];
        const float square = job->squares[row];
        for (size_t trial = 0; trial < TRIALS; trial++) {
            const float distance = square + scores[i * job->trials.stride + trial];
            const float nearer = distance < before ? distance : before;
            tried[trial] = nearer > 0 ? nearer : 0;
            sums[trial] += tried[trial];
        }
        memcpy(kept, tried, sizeof tried);
    }
    for (size_t trial = 0; trial < TRIALS; trial++) {
        job->block_sums[block * TRIALS + trial] = sums[trial];
    }
}

static double trial_total(const Seeding *job, size_t trial) {
    double total = 0;
    for (size_t block = 0; block * SCORED_ROWS < job->rows.count; block++) {
        total += job->block_sums[block * TRIALS + trial];
    }
    return total;
}

static size_t draw_row(const Seeding *job, Random *random) {
    double left = random_uniform(random) * trial_total(job, job->chosen);
    size_t row = 0;
    for (; row + SCORED_ROWS < job->rows.count; row += SCORED_ROWS) {
        const double sum = job->block_sums[row / SCORED_ROWS * TRIALS + job->chosen];
        if (left < sum) {
            break;
        }
        left -= sum;
    }
    for (; row + 1 < job->rows.count; row++) {
        left -= job->tried[row * TRIALS + job->chosen];
        if (left < 0) {
            break;
        }
    }
    return row;
}

void seed_centres(Rows rows, const float *squares, size_t k, Random *random, float *centres) {
    const size_t blocks = divide_up(rows.count, SCORED_ROWS), size = rows.width * sizeof(float);
    Seeding job = {rows, squares, .tried = NEW(float, rows.count *TRIALS),
                   .block_sums = NEW(double, blocks *TRIALS)};
    float *trials = NEW(float, TRIALS *rows.width);
    const size_t first = random_below(random, rows.count);
    for (size_t centre = 0; centre < k; centre++) {
        job.is_first = centre == 0;
        for (size_t trial = 0; trial < TRIALS; trial++) {
            const size_t row = job.is_first ? first : draw_row(&job, random);
            memcpy(trials + trial * rows.width, row_at(rows, row), size);
        }
        centres_set(&job.trials, (Rows){trials, TRIALS, rows.width});
        parallel_for(blocks, try_block, &job);
        job.chosen = 0;
        for (size_t trial = 1; trial < TRIALS; trial++) {
            job.chosen =
                trial_total(&job, trial) < trial_total(&job, job.chosen) ? trial : job.chosen;
        }
        memcpy(centres + centre * rows.width, trials + job.chosen * rows.width, size);
    }
    centres_free(&job.trials);
    free(job.tried);
    free(job.block_sums);
    free(trials);
}
