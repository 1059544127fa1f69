#include "math/kmeans.h"

#include "base/memory.h"
#include "math/arrays.h"
#include "math/centring.h"
#include "math/kmeans_seeding.h"

#include <math.h>
#include <string.h>

enum { REPAIR_LIMIT = 16 };
#define TOLERANCE                                                                                  \
    1e-4 // of a column's mean variance: a smaller total move of the centres ends a run
#define NO_CLUSTER UINT32_MAX

// The sums follow the rows that change cluster, so a late round costs only its product.
typedef struct {
    Rows rows;
    size_t k;
    Clusters clusters;
    Centres search;
    uint32_t *summed_in;
    double *sums;
    size_t *sizes;
} Lloyd;

static void move_row(Lloyd *lloyd, size_t row, uint32_t to) {
    const size_t width = lloyd->rows.width, from = lloyd->summed_in[row];
    if (from != NO_CLUSTER) {
        doubles_add_floats(lloyd->sums + from * width, -1, row_at(lloyd->rows, row), width);
        lloyd->sizes[from]--;
    }
    doubles_add_floats(lloyd->sums + to * width, 1, row_at(lloyd->rows, row), width);
    lloyd->sizes[to]++;
    lloyd->summed_in[row] = lloyd->clusters.nearest[row] = to;
}

static void assign(Lloyd *lloyd) {
    centres_set(&lloyd->search, (Rows){lloyd->clusters.centres, lloyd->k, lloyd->rows.width});
    centres_assign(&lloyd->search, lloyd->rows, lloyd->clusters.nearest);
    for (size_t row = 0; row < lloyd->rows.count; row++) {
        if (lloyd->clusters.nearest[row] != lloyd->summed_in[row]) {
            move_row(lloyd, row, lloyd->clusters.nearest[row]);
        }
    }
}

static float own_distance(const Lloyd *lloyd, size_t row) {
    const size_t width = lloyd->rows.width;
    const float *centre = lloyd->clusters.centres + lloyd->clusters.nearest[row] * width;
    return floats_squared_distance(row_at(lloyd->rows, row), centre, width);
}

// Each empty cluster takes the row that is farthest from its centre. Returns whether any did.
static bool fill_empty(Lloyd *lloyd) {
    bool filled = false;
    for (uint32_t cluster = 0; cluster < lloyd->k; cluster++) {
        size_t farthest = 0;
        float longest = -1;
        for (size_t row = 0; lloyd->sizes[cluster] == 0 && row < lloyd->rows.count; row++) {
            const bool is_spare = lloyd->sizes[lloyd->summed_in[row]] > 1;
            const float distance = is_spare ? own_distance(lloyd, row) : -1;
            farthest = distance > longest ? row : farthest;
            longest = fmaxf(longest, distance);
        }
        if (longest >= 0) {
            move_row(lloyd, farthest, cluster);
            filled = true;
        }
    }
    return filled;
}

static double move_centres(Lloyd *lloyd) {
    double moved = 0;
    for (size_t cluster = 0, at = 0; cluster < lloyd->k; cluster++) {
        for (size_t i = 0; i < lloyd->rows.width; i++, at++) {
            const float mean = (float)(lloyd->sums[at] / (double)lloyd->sizes[cluster]);
            const double step = (double)mean - lloyd->clusters.centres[at];
            moved += step * step;
            lloyd->clusters.centres[at] = mean;
        }
    }
    return moved;
}

// Assigns afresh, so that equal rows share a cluster and each is where a new row like it would go.
static bool settle(Lloyd *lloyd) {
    for (size_t repair = 0; repair < REPAIR_LIMIT; repair++) {
        memset(lloyd->clusters.nearest, 0, lloyd->rows.count * sizeof(uint32_t));
        assign(lloyd);
        if (!fill_empty(lloyd)) {
            return true;
        }
        move_centres(lloyd);
    }
    return false;
}

static bool run(Lloyd *lloyd, size_t rounds, double tolerance) {
    Clusters *clusters = &lloyd->clusters;
    memset(lloyd->summed_in, 0xFF, lloyd->rows.count * sizeof(uint32_t));
    memset(lloyd->sums, 0, lloyd->k * lloyd->rows.width * sizeof(double));
    memset(lloyd->sizes, 0, lloyd->k * sizeof(size_t));
    double moved = INFINITY;
    for (; clusters->rounds < rounds && moved > tolerance; clusters->rounds++) {
        assign(lloyd);
        fill_empty(lloyd);
        moved = move_centres(lloyd);
    }
    if (!settle(lloyd)) {
        return false;
    }
    for (size_t row = 0; row < lloyd->rows.count; row++) {
        clusters->inertia += own_distance(lloyd, row);
    }
    return true;
}

static void number_by_first_row(Clusters *clusters, Rows rows, size_t k) {
    uint32_t *numbers = NEW(uint32_t, k), next = 0; // plus one
    float *centres = NEW(float, k *rows.width);
    for (size_t row = 0; row < rows.count; row++) {
        const size_t old = clusters->nearest[row];
        if (numbers[old] == 0) {
            memcpy(centres + next * rows.width, clusters->centres + old * rows.width,
                   rows.width * sizeof(float));
            numbers[old] = ++next;
        }
        clusters->nearest[row] = numbers[old] - 1;
    }
    free(clusters->centres);
    free(numbers);
    clusters->centres = centres;
}

bool kmeans(Rows rows, KmeansPlan plan, Clusters *clusters) {
    Lloyd lloyd = {rows, plan.k, .summed_in = NEW(uint32_t, rows.count),
                   .sums = NEW(double, plan.k *rows.width), .sizes = NEW(size_t, plan.k)};
    float *squares = NEW(float, rows.count);
    double total = 0;
    for (size_t row = 0; row < rows.count; row++) {
        total += squares[row] = floats_dot(row_at(rows, row), row_at(rows, row), rows.width);
    }
    *clusters = (Clusters){.inertia = INFINITY};
    for (size_t restart = 0; restart < plan.restarts && plan.k <= rows.count; restart++) {
        Random random = random_seeded(plan.seed, restart);
        lloyd.clusters =
            (Clusters){NEW(float, plan.k *rows.width), NEW(uint32_t, rows.count), 0, 0};
        seed_centres(rows, squares, plan.k, &random, lloyd.clusters.centres);
        if (run(&lloyd, plan.rounds, TOLERANCE * total / (double)(rows.count * rows.width)) &&
            lloyd.clusters.inertia < clusters->inertia) {
            const Clusters worse = *clusters;
            *clusters = lloyd.clusters;
            lloyd.clusters = worse;
        }
        clusters_free(&lloyd.clusters);
        if (clusters->centres == NULL) {
            break;
        }
    }
    if (clusters->centres != NULL) {
        number_by_first_row(clusters, rows, plan.k);
    }
    centres_free(&lloyd.search);
    free(lloyd.summed_in);
    free(lloyd.sums);
    free(lloyd.sizes);
    free(squares);
    return clusters->centres != NULL;
}

void clusters_free(Clusters *clusters) {
    free(clusters->centres);
    free(clusters->nearest);
}
