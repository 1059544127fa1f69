// Pictures of what loc-eval measures: the errors in order, their distribution, the confusions.
#include "math/statistics.h"
#include "plot/chart.h"
#include "plot/pictures.h"

#include <stdio.h>

enum { CURVE_POINTS = 1000, LABEL_ROOM = 130 };

static bool load(Figure *figure, const Request *request, Score **scores) {
    const bool ok = score_inputs(request->stage, &request->names, scores);
    for (size_t i = 0; ok && i < input_count(request->stage); i++) {
        figure->simulated |= (*scores)[i].simulated;
    }
    return ok;
}

static const Sample *errors_of(const Score *score) {
    return score->all.count > 0 ? &score->all : &score->answered;
}

// The distribution is drawn as steps, each rising at its error.
static void paint_errors(Figure *figure, const Chart *chart, const Score *score, size_t index,
                         bool as_cdf) {
    const Sample *errors = errors_of(score);
    const size_t steps = smaller(errors->count, CURVE_POINTS);
    Point points[2 * CURVE_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < steps; i++) {
        const size_t rank = steps > 1 ? i * (errors->count - 1) / (steps - 1) : 0;
        const double error = errors->values[rank];
        if (as_cdf) {
            points[count] = (Point){error, count > 0 ? points[count - 1].y : 0};
            points[count + 1] = (Point){error, 100 * share_of((double)rank + 1, errors->count)};
            count += 2;
        } else {
            points[count++] = (Point){(double)rank + 1, error};
        }
    }
    const Pen pen = {.colour = series_colour(index), .width = 2, .dash = index};
    chart_curve(chart, points, count, pen);
    figure_key(figure, pen, "%.*s, mean %.2f m%s", SHOWN(score->name), sample_summary(errors).mean,
               errors == &score->all ? "" : " where it answered");
}

static bool paint_error_curves(Figure *figure, const Score *scores, size_t count, bool as_cdf) {
    Scale error = {{0, 0}, .title = "error (m)"};
    Scale rank = {{0, 0}, "scans, each method's in order of error", .whole = true};
    bool some_at_centroid = false;
    for (const Score *score = scores; score < scores + count; score++) {
        const Sample *errors = errors_of(score);
        if (errors->count == 0) {
            return fail("%.*s: no fix has both a true and an answered position; try confusion",
                        SHOWN(score->name));
        }
        range_add(&error.range, sorted_quantile(errors->values, errors->count, as_cdf ? 0.98 : 1));
        range_add(&rank.range, (double)errors->count);
        some_at_centroid |= score->all.count > score->answered.count;
    }
    scale_round_out(&error);
    const Scale share = {{0, 100}, .title = "scans within that error (%)"};
    const Chart chart =
        as_cdf ? chart_filling(figure, error, share) : chart_filling(figure, rank, error);
    for (size_t i = 0; i < count; i++) {
        paint_errors(figure, &chart, &scores[i], i, as_cdf);
    }
    figure_remark(figure, "%.0f scans", rank.range.high);
    if (some_at_centroid) {
        figure_remark(figure, "unanswered ones count at the survey's centroid");
    }
    return true;
}

static bool draw_errors(Figure *figure, const Request *request, bool as_cdf) {
    Score *scores = NULL;
    const size_t count = input_count(request->stage);
    const bool ok =
        load(figure, request, &scores) && paint_error_curves(figure, scores, count, as_cdf);
    scores_free(scores, count);
    return ok;
}

bool draw_sorted_errors(Figure *figure, const Request *request) {
    return draw_errors(figure, request, false);
}

bool draw_error_cdf(Figure *figure, const Request *request) {
    return draw_errors(figure, request, true);
}

static void paint_cells(cairo_t *cairo, const Confusion *confusion, double side) {
    size_t *totals = NEW(size_t, confusion->names.count);
    for (size_t i = 0; i < confusion->pairs.count; i++) {
        totals[confusion->cells[i].truth] += confusion->cells[i].count;
    }
    for (size_t i = 0; i < confusion->pairs.count; i++) {
        const ConfusionCell *cell = &confusion->cells[i];
        const double share = share_of((double)cell->count, totals[cell->truth]);
        const Box box = {side * (double)smaller(cell->answer, confusion->names.count),
                         side * (double)cell->truth, fmax(side, 1), fmax(side, 1)};
        paint_box(cairo, box, ramp_colour(share));
        char count[24];
        snprintf(count, sizeof count, "%zu", cell->count);
        const Lettering lettering = {.size =
                                         fmin(12, 1.35 * side / fmax(2.4, (double)strlen(count))),
                                     .colour = share > 0.62 ? PAPER : INK,
                                     .align = 0.5};
        if (lettering.size >= 7) {
            paint_text(cairo, (Point){box.left + side / 2, box.top + side / 2}, text_of(count),
                       lettering);
        }
    }
    free(totals);
}

static void label_classes(cairo_t *cairo, const Names *names, size_t columns, double side,
                          const char *label) {
    Lettering left = {
        .size = side < 14 ? 9.5 : 11, .colour = SOFT_INK, .align = 1, .room = LABEL_ROOM};
    const size_t stride = (size_t)ceil(left.size / side);
    const double height = side * (double)names->count;
    const Text none = text_of("none");
    double widest = columns > names->count ? text_width(cairo, none, left) : 0;
    for (size_t i = 0; i < names->count; i += stride) {
        widest = fmax(widest, paint_text(cairo, (Point){-6, side * ((double)i + 0.5)},
                                         names->items[i], left));
    }
    const bool level = widest < side - 4;
    Lettering below = left;
    below.align = level ? 0.5 : 1;
    below.angle = level ? 0 : side < 24 ? -M_PI / 2 : -M_PI / 4;
    for (size_t i = 0; i < columns; i += stride) {
        paint_text(cairo, (Point){side * ((double)i + 0.5), height + (level ? 13 : 8)},
                   i < names->count ? names->items[i] : none, below);
    }
    char title[32];
    Lettering axis = {.size = 12, .colour = INK, .align = 0.5};
    snprintf(title, sizeof title, "answered %s", label);
    const double depth = level ? 8 : -widest * sin(below.angle);
    paint_text(cairo, (Point){side * (double)columns / 2, height + depth + 25}, text_of(title),
               axis);
    axis.angle = -M_PI / 2;
    snprintf(title, sizeof title, "true %s", label);
    paint_text(cairo, (Point){-widest - 21, height / 2}, text_of(title), axis);
}

static bool paint_confusion(Figure *figure, const Score *score, int label) {
    const size_t kind = label < 0 ? score_main_class(score) : (size_t)label;
    if (kind == NOT_FOUND || score->confusions[kind].answered == 0) {
        return fail("no fix has both a true and an answered %s; try cdf, or another --label",
                    kind == NOT_FOUND ? "zone, point or floor"
                                      : field_names[class_fields[kind]].data);
    }
    const Confusion *confusion = &score->confusions[kind];
    const size_t columns = confusion->names.count + (confusion->answered < confusion->total);
    const double fitting = fmin(60, (figure->width - 190) / (double)columns);
    const double side = fitting > 4 ? floor(fitting) : fitting;
    const Chart frame = {figure->cairo, .box = {0, 0, side * (double)columns,
                                                side * (double)confusion->names.count}};
    paint_cells(figure->cairo, confusion, side);
    chart_axes(&frame, false, false);
    label_classes(figure->cairo, &confusion->names, columns, side,
                  field_names[class_fields[kind]].data);
    paint_colour_bar(figure->cairo, frame.box,
                     &(Ramp){.scale = {{0, 100}, .title = "share of the row (%)"}});
    figure_remark(figure, "%zu of %zu right (%.1f %%)", confusion->hits, confusion->total,
                  100 * confusion_hit_rate(confusion));
    return true;
}

bool draw_confusion(Figure *figure, const Request *request) {
    if (input_count(request->stage) > 1) {
        usage_error("confusion draws one input; join several with cat");
    }
    Score *score = NULL;
    const bool ok = load(figure, request, &score) && paint_confusion(figure, score, request->label);
    scores_free(score, 1);
    return ok;
}
