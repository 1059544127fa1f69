#include "math/kmeans_choice.h"

#include "math/arrays.h"
#include "math/kmeans.h"
#include "math/random.h"
#include "math/threads.h"

#include <math.h>
#include <string.h>

enum { FOLDS = 5, SAMPLE_LIMIT = 4000, RESTARTS = 3, ROUNDS = 50, GROUPS_IN_CLUSTER = 2 };

typedef struct {
    Rows training, held;
    size_t *held_rows; // their places in the sample
    size_t sample_count;
    uint64_t seed;
    double least_variance;
    double *likelihoods; // for each K and row of the sample
} Fold;

static double log_likelihood(const float *row, Rows centres, const double *shares,
                             double variance) {
    double terms[CHOICE_LIMIT], top = -INFINITY, sum = 0;
    for (size_t i = 0; i < centres.count; i++) {
        const float distance = floats_squared_distance(row, row_at(centres, i), centres.width);
        terms[i] = log(shares[i]) - distance / (2 * variance);
        top = fmax(top, terms[i]);
    }
    for (size_t i = 0; i < centres.count; i++) {
        sum += exp(terms[i] - top);
    }
    return top + log(sum) - (double)centres.width / 2 * log(2 * M_PI * variance);
}

static void score_k(void *context, size_t index) {
    const Fold *fold = context;
    const Rows rows = fold->training;
    const size_t k = index + 2;
    Clusters clusters;
    const bool found = kmeans(rows, (KmeansPlan){k, RESTARTS, ROUNDS, fold->seed}, &clusters);
    double shares[CHOICE_LIMIT] = {0};
    for (size_t row = 0; found && row < rows.count; row++) {
        shares[clusters.nearest[row]] += 1 / (double)rows.count;
    }
    const double freedom = fmax((double)rows.count - (double)k, 1) * (double)rows.width;
    const double variance = fmax(clusters.inertia / freedom, fold->least_variance);
    for (size_t row = 0; row < fold->held.count; row++) {
        fold->likelihoods[index * fold->sample_count + fold->held_rows[row]] =
            found ? log_likelihood(row_at(fold->held, row), (Rows){clusters.centres, k, rows.width},
                                   shares, variance)
                  : -INFINITY;
    }
    clusters_free(&clusters);
}

static size_t *shuffled(size_t count, Random *random) {
    size_t *order = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
    }
    random_shuffle(random, order, count);
    return order;
}

// The training rows fill the buffer from the front and the held-out ones from the back.
static void split(Fold *fold, Rows rows, const size_t *sample, const size_t *folds, size_t which,
                  float *buffer) {
    size_t front = 0, back = fold->sample_count, *places = fold->held_rows;
    for (size_t i = 0; i < fold->sample_count; i++) {
        const size_t at = folds[i] == which ? --back : front++;
        memcpy(buffer + at * rows.width, row_at(rows, sample[i]), rows.width * sizeof(float));
        places[at] = i;
    }
    memmove(places, places + back, (fold->sample_count - back) * sizeof *places);
    fold->training = (Rows){buffer, front, rows.width};
    fold->held = (Rows){buffer + back * rows.width, fold->sample_count - back, rows.width};
}

static bool is_as_good(const double *tried, const double *best, size_t count) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += best[i] - tried[i];
        squares += (best[i] - tried[i]) * (best[i] - tried[i]);
    }
    const double n = (double)count, mean = sum / n;
    return isfinite(mean) && mean <= sqrt(fmax(squares / n - mean * mean, 0) / n);
}

static void decide(KChoice *choice, const double *likelihoods, size_t count) {
    size_t best = 0;
    for (size_t index = 0; index < choice->count; index++) {
        for (size_t i = 0; i < count; i++) {
            choice->scores[index] += likelihoods[index * count + i] / (double)count;
        }
        best = choice->scores[index] > choice->scores[best] ? index : best;
    }
    size_t index = 0;
    while (index < best &&
           !is_as_good(likelihoods + index * count, likelihoods + best * count, count)) {
        index++;
    }
    choice->chosen = index + 2;
    while (choice->count > 0 && !isfinite(choice->scores[choice->count - 1])) {
        choice->count--; // more clusters than distinct rows
    }
}

KChoice choose_k(Rows rows, const uint32_t *groups, size_t group_count, size_t most,
                 uint64_t seed) {
    const size_t count = smaller(rows.count, SAMPLE_LIMIT);
    const size_t supported = (group_count - divide_up(group_count, FOLDS)) / GROUPS_IN_CLUSTER;
    KChoice choice = {.count = larger(smaller(most, supported), 2) - 1};
    Random random = random_seeded(seed, UINT32_MAX);
    size_t *sample = shuffled(rows.count, &random), *ranks = shuffled(group_count, &random);
    size_t *folds = NEW(size_t, count);
    float *buffer = NEW(float, count *rows.width);
    Fold fold = {.held_rows = NEW(size_t, count),
                 .sample_count = count,
                 .seed = seed,
                 .likelihoods = NEW(double, choice.count *count)};
    for (size_t i = 0; i < count; i++) {
        const float *row = row_at(rows, sample[i]);
        folds[i] = ranks[groups != NULL ? groups[sample[i]] : sample[i]] % FOLDS;
        fold.least_variance +=
            1e-6 * floats_dot(row, row, rows.width) / (double)(count * rows.width);
    }
    for (size_t which = 0; which < FOLDS; which++) {
        split(&fold, rows, sample, folds, which, buffer);
        parallel_for(choice.count, score_k, &fold);
    }
    decide(&choice, fold.likelihoods, count);
    free(sample);
    free(ranks);
    free(folds);
    free(buffer);
    free(fold.held_rows);
    free(fold.likelihoods);
    return choice;
}
