#include "steps/image_fit.h"

#include "base/anchor.h"
#include "base/natural_order.h"
#include "math/statistics.h"
#include "steps/imager.h"

#include <math.h>

enum { USUAL_ROWS = 12, LONGEST_SERIES = 64, SHORTEST_GAP = 30, INTERVALS_IN_GAP = 5 };

static bool next_scan(Spool *survey, const Record **scan) {
    while (spool_next(survey, scan)) {
        if ((*scan)->type == RECORD_SCAN) {
            return true;
        }
    }
    return false;
}

// Of more than three powers, the lowest, the middle and the highest.
static void fit_powers(ImageLayout *layout, Spool *survey) {
    double *powers = NEW(double, survey->count);
    size_t count = 0, distinct = 0;
    for (const Record *scan; next_scan(survey, &scan);) {
        if (has_label(&scan->labels, FIELD_POWER) &&
            (count == 0 || powers[count - 1] != scan->labels.power)) {
            powers[count++] = scan->labels.power;
        }
    }
    sort_doubles(powers, count);
    for (size_t i = 0; i < count; i++) {
        if (distinct == 0 || powers[i] != powers[distinct - 1]) {
            powers[distinct++] = powers[i];
        }
    }
    layout->power_count = smaller(distinct, POWER_LIMIT);
    if (distinct > POWER_LIMIT) {
        powers[1] = powers[distinct / 2];
        powers[2] = powers[distinct - 1];
        note("an image holds 3 of the %zu powers: %g, %g and %g; --power chooses others", distinct,
             powers[0], powers[1], powers[2]);
    }
    memcpy(layout->powers, powers, layout->power_count * sizeof *powers);
    free(powers);
}

bool image_layout_observe(ImageLayout *layout, const Record *scan) {
    for (size_t i = 0, index; i < scan->reading_count; i++) {
        if (!anchor_add(&layout->anchors, scan->readings[i].anchor, &index)) {
            return false;
        }
    }
    return true;
}

static bool sort_anchors(Names *anchors) {
    if (anchors->count == 0) {
        return fail("the input has no readings; give it a survey");
    }
    free(names_sort_naturally(anchors));
    return true;
}

static bool fit_levels(ImageLayout *layout, Spool *survey) {
    const size_t channels = layout_channels(layout);
    double scans[POWER_LIMIT] = {0}, heard[POWER_LIMIT] = {0};
    double *sums = NEW(double, layout_row_size(layout));
    for (const Record *scan; next_scan(survey, &scan);) {
        const size_t power = layout_power_of(layout, &scan->labels);
        if (power == NOT_FOUND) {
            continue;
        }
        scans[power]++;
        for (const Reading *at = scan->readings; at != scan->readings + scan->reading_count; at++) {
            if (is_heard(at->dbm)) {
                const size_t anchor = anchor_find(&layout->anchors, at->anchor);
                sums[anchor * channels + layout_channel_of(layout, power)] +=
                    layout_pixel(layout, at->dbm);
                layout->levels[power] += at->dbm;
                heard[power]++;
            }
        }
    }
    layout->typical = NEW(float, layout_row_size(layout));
    bool ok = true;
    for (size_t power = 0; ok && power < layout_powers(layout); power++) {
        ok = heard[power] > 0 ||
             (layout->power_count == 0
                  ? fail("no anchor was heard; give it a survey")
                  : fail("nothing was heard at power %g; choose others with --power",
                         layout->powers[power]));
        layout->levels[power] /= fmax(heard[power], 1);
        for (size_t at = layout_channel_of(layout, power); ok && at < layout_row_size(layout);
             at += channels) {
            layout->typical[at] = (float)(sums[at] / scans[power]);
        }
    }
    free(sums);
    return ok;
}

// An image is as long as the usual series. A long one is a recording, to be cut into several.
static size_t usual_rows(const ImageLayout *layout, Spool *survey) {
    Names series = {0};
    Buffer key = {0};
    double *lengths = NEW(double, survey->count);
    for (const Record *scan; next_scan(survey, &scan);) {
        if (has_label(&scan->labels, FIELD_SERIES) &&
            layout_power_of(layout, &scan->labels) != NOT_FOUND) {
            key.size = 0;
            labels_pack(&key, &scan->labels, IMAGE_GROUP_FIELDS | BIT(FIELD_POWER));
            lengths[names_add(&series, buffer_text(&key))]++;
        }
    }
    const double median = quantile(lengths, series.count, 0.5);
    free(lengths);
    buffer_free(&key);
    names_free(&series);
    return median <= LONGEST_SERIES ? (size_t)ceil(median) : USUAL_ROWS;
}

static double usual_gap(Spool *survey) {
    Names devices = {0};
    double *last = NEW(double, survey->count), *intervals = NEW(double, survey->count);
    size_t count = 0;
    for (const Record *scan; next_scan(survey, &scan);) {
        if (has_label(&scan->labels, FIELD_T)) {
            const size_t known = devices.count, device = names_add(&devices, scan->labels.device);
            if (device < known && scan->labels.t > last[device]) {
                intervals[count++] = fmin(scan->labels.t - last[device], 3600);
            }
            last[device] = scan->labels.t;
        }
    }
    const double gap = fmax(INTERVALS_IN_GAP * quantile(intervals, count, 0.5), SHORTEST_GAP);
    free(last);
    free(intervals);
    names_free(&devices);
    return ceil(gap);
}

bool image_layout_fit(ImageLayout *layout, Spool *survey) {
    if (layout->power_count == 0) {
        fit_powers(layout, survey);
    }
    layout->rows = layout->rows > 0 ? layout->rows : usual_rows(layout, survey);
    layout->gap = layout->gap > 0 ? layout->gap : usual_gap(survey);
    return sort_anchors(&layout->anchors) && fit_levels(layout, survey);
}
