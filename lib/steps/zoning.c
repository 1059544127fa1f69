#include "steps/zoning.h"

#include "math/arrays.h"
#include "math/centring.h"
#include "math/kmeans_choice.h"
#include "steps/survey_point.h"
#include "steps/transform.h"
#include "stream/pack.h"

static uint32_t number_point(ZoneFitter *fit, const Labels *labels) {
    if (!is_at_point(labels)) {
        return (uint32_t)fit->point_count++;
    }
    const size_t known = fit->named_points.count;
    const size_t index = names_add(&fit->named_points, labels_key(&fit->key, labels, POINT_FIELDS));
    if (index == known) {
        RESERVE(fit->numbers, fit->number_capacity, known + 1);
        fit->numbers[index] = (uint32_t)fit->point_count++;
    }
    return fit->numbers[index];
}

bool zone_fitter_observe(ZoneFitter *fitter, const Record *scan) {
    fitter->width = fitter->count == 0 ? scan->feature_count : fitter->width;
    RESERVE(fitter->rows, fitter->capacity, (fitter->count + 1) * fitter->width);
    RESERVE(fitter->points, fitter->point_capacity, fitter->count + 1);
    fitter->points[fitter->count] = number_point(fitter, &scan->labels);
    return take_features(scan, fitter->width, fitter->rows + fitter->count++ * fitter->width);
}

// Replaces the scans' rows by a mean for each point.
static void average_points(ZoneFitter *fit, const size_t *sizes) {
    double *sums = NEW(double, fit->point_count * fit->width);
    for (size_t scan = 0; scan < fit->count; scan++) {
        const size_t point = fit->points[scan];
        doubles_add_floats(sums + point * fit->width, 1 / (double)sizes[point],
                           fit->rows + scan * fit->width, fit->width);
    }
    for (size_t i = 0; i < fit->point_count * fit->width; i++) {
        fit->rows[i] = (float)sums[i];
    }
    free(sums);
}

static bool choose_zone_count(ZoneFitter *fit, Rows rows, Map *fitted) {
    if (fit->point_count < FEWEST_CHOICE_GROUPS) {
        return fail("%zu survey points are too few to choose the number of zones; give --zones",
                    fit->point_count);
    }
    const KChoice choice = choose_k(rows, fit->by_scan ? fit->points : NULL, fit->point_count,
                                    fit->most_zones, fit->plan.seed);
    fit->plan.k = choice.chosen;
    Map map = map_begin(map_key(fitted, "choice"));
    pack_array(map_key(&map, "k"), choice.count);
    for (size_t i = 0; i < choice.count; i++) {
        pack_size(map.out, i + 2);
    }
    pack_doubles(map_key(&map, "score"), choice.scores, choice.count);
    pack_string(map_key(&map, "criterion"), "held-out log-likelihood");
    return true;
}

// A point of one scan needs no entry: its scan finds the same centre again.
static void pack_points(Map *map, const ZoneFitter *fit, const size_t *sizes,
                        const uint32_t *zones) {
    size_t count = 0;
    for (size_t i = 0; i < fit->named_points.count; i++) {
        count += sizes[fit->numbers[i]] > 1;
    }
    pack_array(map_key(map, "points"), count);
    for (size_t i = 0; i < fit->named_points.count; i++) {
        if (sizes[fit->numbers[i]] > 1) {
            pack_map(map->out, 2);
            pack_string(map->out, "at");
            buffer_append_text(map->out, fit->named_points.items[i]);
            pack_string(map->out, "cluster");
            pack_size(map->out, zones[fit->numbers[i]]);
        }
    }
}

static bool check_zone_count(const ZoneFitter *fit, Rows rows) {
    if (fit->plan.k > fit->count) {
        return fail("%zu zones are more than the %zu images or scans; lower --zones", fit->plan.k,
                    fit->count);
    }
    if (fit->plan.k > rows.count) {
        return fail(
            "%zu zones are more than the %zu survey points; lower --zones, or use --by scan",
            fit->plan.k, rows.count);
    }
    return (fit->plan.k + 1) * rows.width * sizeof(float) < RECORD_SIZE_LIMIT ||
           fail("the centres would not fit the 64 MiB of a head; put pca before this stage");
}

static bool cluster(ZoneFitter *fit, Rows rows, Map *map, Clusters *clusters) {
    if (!check_zone_count(fit, rows) || (fit->plan.k == 0 && !choose_zone_count(fit, rows, map))) {
        return false;
    }
    if (!kmeans(rows, fit->plan, clusters)) {
        return fail("too few scans differ in their features to fill %zu zones; lower --zones",
                    fit->plan.k);
    }
    pack_size(map_key(map, "k"), fit->plan.k);
    pack_double(map_key(map, "inertia"), clusters->inertia);
    pack_size(map_key(map, "rounds"), clusters->rounds);
    pack_floats(map_key(map, "centres"), clusters->centres, fit->plan.k * rows.width);
    fit->zones = NEW(uint32_t, fit->count);
    for (size_t scan = 0; scan < fit->count; scan++) {
        fit->zones[scan] = clusters->nearest[fit->by_scan ? scan : fit->points[scan]];
    }
    return true;
}

bool zone_fitter_pack(ZoneFitter *fitter, Buffer *fitted) {
    if (fitter->count == 0) {
        return fail("the input holds no scans, so there is nothing to fit");
    }
    const Rows rows = {fitter->rows, fitter->by_scan ? fitter->count : fitter->point_count,
                       fitter->width};
    size_t *sizes = NEW(size_t, fitter->point_count);
    for (size_t scan = 0; scan < fitter->count; scan++) {
        sizes[fitter->points[scan]]++;
    }
    if (rows.count < fitter->count) {
        average_points(fitter, sizes);
    }
    float *mean = NEW(float, rows.width);
    Clusters clusters = {0};
    Map map = map_begin(fitted);
    const bool ok = (isfinite(centre_rows(fitter->rows, rows.count, rows.width, mean)) ||
                     fail("the features are too large; scale them with minmax")) &&
                    cluster(fitter, rows, &map, &clusters);
    pack_size(map_key(&map, "width"), rows.width);
    pack_floats(map_key(&map, "mean"), mean, rows.width);
    if (ok && rows.count < fitter->count) {
        pack_points(&map, fitter, sizes, clusters.nearest);
    }
    clusters_free(&clusters);
    free(mean);
    free(sizes);
    return ok;
}

void zone_fitter_free(ZoneFitter *fitter) {
    free(fitter->rows);
    free(fitter->points);
    free(fitter->numbers);
    free(fitter->zones);
    names_free(&fitter->named_points);
    buffer_free(&fitter->key);
}

static bool load_points(Zoning *zoning, const Value *points) {
    zoning->point_zones = NEW(size_t, value_count(points));
    for (size_t i = 0; i < value_count(points); i++) {
        Labels at = {0};
        if (!value_labels(value_find(value_at(points, i), "at"), &at)) {
            return false;
        }
        const size_t index =
            names_add(&zoning->points, labels_key(&zoning->key, &at, POINT_FIELDS));
        if (!get_size(value_at(points, i), "cluster", 0, zoning->centres.count - 1,
                      &zoning->point_zones[index])) {
            return false;
        }
    }
    return true;
}

bool zoning_load(Zoning *zoning, const Value *fitted) {
    size_t k = 0;
    float *centres = NULL;
    const bool ok = get_size(fitted, "k", 1, ZONE_LIMIT, &k) &&
                    get_size(fitted, "width", 1, RECORD_SIZE_LIMIT / k, &zoning->width) &&
                    get_new_floats(fitted, "mean", &zoning->mean, zoning->width) &&
                    get_new_floats(fitted, "centres", &centres, k * zoning->width);
    if (ok) {
        centres_set(&zoning->centres, (Rows){centres, k, zoning->width});
        zoning->row = NEW(float, zoning->width);
    }
    free(centres);
    return (ok && load_points(zoning, value_find(fitted, "points"))) ||
           fail_at("the step of kmeans");
}

bool zoning_find(Zoning *zoning, const Record *scan, uint32_t *zone) {
    if (!take_features(scan, zoning->width, zoning->row)) {
        return false;
    }
    const size_t point =
        names_find(&zoning->points, labels_key(&zoning->key, &scan->labels, POINT_FIELDS));
    *zone = point == NOT_FOUND ? 0 : (uint32_t)zoning->point_zones[point];
    if (point == NOT_FOUND) {
        floats_add_scaled(zoning->row, -1, zoning->mean, zoning->width);
        centres_assign(&zoning->centres, (Rows){zoning->row, 1, zoning->width}, zone);
    }
    return true;
}

void zoning_free(Zoning *zoning) {
    free(zoning->mean);
    free(zoning->row);
    free(zoning->point_zones);
    centres_free(&zoning->centres);
    names_free(&zoning->points);
    buffer_free(&zoning->key);
}
