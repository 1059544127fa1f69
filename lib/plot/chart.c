#include "plot/chart.h"

#include <stdio.h>

enum { TICK_LIMIT = 40, TICK_BYTES = 32, TICK_LENGTH = 4, BAR_WIDTH = 12, BAR_STEPS = 64 };

static const Lettering NUMBER = {.size = 11, .colour = SOFT_INK};
static const Lettering AXIS_TITLE = {.size = 12, .colour = INK, .align = 0.5};
static const Pen FRAME = {.colour = RULE, .width = 1};

typedef struct {
    size_t count;
    double values[TICK_LIMIT];
    char texts[TICK_LIMIT][TICK_BYTES];
} Ticks;

void extent_add(Extent *extent, Point point, double margin) {
    range_add(&extent->x, point.x - margin);
    range_add(&extent->x, point.x + margin);
    range_add(&extent->y, point.y - margin);
    range_add(&extent->y, point.y + margin);
}

// The least of 1, 2 or 5 times a power of ten that cuts the range into at most so many parts.
static double round_step(const Scale *scale, double parts) {
    const double least = (scale->range.high - scale->range.low) / fmax(parts, 2);
    const double power = pow(10, floor(log10(least)));
    const double ratio = least / power;
    const double step = power * (ratio > 5 ? 10 : ratio > 2 ? 5 : ratio > 1 ? 2 : 1);
    return scale->whole ? fmax(step, 1) : step;
}

void scale_round_out(Scale *scale) {
    Range *range = &scale->range;
    if (range->low > range->high) {
        *range = (Range){1, 1};
    }
    if (scale->logarithmic) {
        range->low = pow(10, floor(log10(range->low)));
        range->high = fmax(pow(10, ceil(log10(range->high))), 10 * range->low);
        return;
    }
    if (range->low == range->high) {
        *range = (Range){range->low - (range->low != 0), range->high + 1};
    }
    const double step = round_step(scale, 10);
    *range = (Range){step * floor(range->low / step), step * ceil(range->high / step)};
}

double scale_share(const Scale *scale, double value) {
    const Range range = scale->range;
    const double share = scale->logarithmic ? log(value / range.low) / log(range.high / range.low)
                                            : (value - range.low) / (range.high - range.low);
    return scale->reversed ? 1 - share : share;
}

static void spell_power(char text[TICK_BYTES], int exponent, Range exponents) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const int size = abs(exponent);
    if ((exponents.low > -3.5 && exponents.high < 3.5) || size > 99) {
        snprintf(text, TICK_BYTES, "%g", pow(10, exponent));
    } else {
        snprintf(text, TICK_BYTES, "10%s%s%s", exponent < 0 ? "⁻" : "",
                 size > 9 ? raised[size / 10] : "", raised[size % 10]);
    }
}

static Ticks ticks_of(const Scale *scale, double parts) {
    Ticks ticks = {0};
    Scale even = *scale; // a logarithmic scale is an even one of exponents
    if (scale->logarithmic) {
        even = (Scale){{log10(scale->range.low), log10(scale->range.high)}, .whole = true};
    }
    const double step = round_step(&even, parts);
    const double first = ceil(even.range.low / step - 1e-9);
    const int decimals = (int)fmin(fmax(0, -floor(log10(step) + 1e-9)), 12);
    for (; ticks.count < TICK_LIMIT; ticks.count++) {
        const double value = (first + (double)ticks.count) * step + 0.0;
        if (!(value <= even.range.high + 1e-9 * step)) {
            break;
        }
        ticks.values[ticks.count] = scale->logarithmic ? pow(10, value) : value;
        if (scale->logarithmic) {
            spell_power(ticks.texts[ticks.count], (int)lround(value), even.range);
        } else {
            snprintf(ticks.texts[ticks.count], TICK_BYTES, "%s%.*f", value < 0 ? "−" : "", decimals,
                     fabs(value));
        }
    }
    return ticks;
}

static Ticks ticks_across(const Chart *chart) {
    const Range range = chart->across.range;
    const double digits = log10(fmax(1, fmax(fabs(range.low), fabs(range.high))));
    return ticks_of(&chart->across, chart->box.width / fmax(46, 8 * digits + 30));
}

static Ticks ticks_up(const Scale *scale, double height) {
    return ticks_of(scale, height / 32);
}

Point chart_point(const Chart *chart, double across, double up) {
    // cairo's coordinates are fixed-point, so what lies far outside is pulled in.
    const double x = scale_share(&chart->across, across);
    const double y = 1 - scale_share(&chart->up, up);
    const Box *box = &chart->box;
    return (Point){box->left + box->width * (fabs(x) > 100 ? copysign(100, x) : x),
                   box->top + box->height * (fabs(y) > 100 ? copysign(100, y) : y)};
}

// Labels an upright edge at `x`, on its left if `side` is -1 and on its right if it is 1.
static void label_upright(cairo_t *cairo, Box edge, const Scale *scale, double side, bool over) {
    const Ticks ticks = ticks_up(scale, edge.height);
    Lettering number = NUMBER;
    number.align = side < 0 ? 1 : 0;
    double widest = 0;
    for (size_t i = 0; i < ticks.count; i++) {
        const double y = edge.top + edge.height * (1 - scale_share(scale, ticks.values[i]));
        paint_line(cairo, (Point){edge.left, y}, (Point){edge.left + side * TICK_LENGTH, y}, FRAME);
        char text[40];
        snprintf(text, sizeof text, "%s%s", ticks.texts[i], over && y < edge.top + 1 ? "+" : "");
        const Point at = {edge.left + side * (TICK_LENGTH + 3), y};
        widest = fmax(widest, paint_text(cairo, at, text_of(text), number));
    }
    Lettering title = AXIS_TITLE;
    title.angle = -M_PI / 2;
    paint_text(cairo, (Point){edge.left + side * (widest + 21), edge.top + edge.height / 2},
               text_of(scale->title), title);
}

static void label_bottom(const Chart *chart) {
    const Box *box = &chart->box;
    const double bottom = box->top + box->height;
    const Ticks ticks = ticks_across(chart);
    Lettering number = NUMBER;
    number.align = 0.5;
    for (size_t i = 0; i < ticks.count; i++) {
        const double x = chart_point(chart, ticks.values[i], 0).x;
        paint_line(chart->cairo, (Point){x, bottom}, (Point){x, bottom + TICK_LENGTH}, FRAME);
        paint_text(chart->cairo, (Point){x, bottom + 14}, text_of(ticks.texts[i]), number);
    }
    paint_text(chart->cairo, (Point){box->left + box->width / 2, bottom + 33},
               text_of(chart->across.title), AXIS_TITLE);
}

void chart_axes(const Chart *chart, bool label_across, bool label_up) {
    const Box *box = &chart->box;
    cairo_rectangle(chart->cairo, box->left, box->top, box->width, box->height);
    stroke_path(chart->cairo, FRAME);
    if (label_across) {
        label_bottom(chart);
    }
    if (label_up) {
        label_upright(chart->cairo, *box, &chart->up, -1, false);
    }
}

Chart chart_filling(const Figure *figure, Scale across, Scale up) {
    const double width = figure->width - 90;
    const Chart chart = {figure->cairo, {0, 0, width, round(110 + 0.36 * width)}, across, up};
    const Pen grid = {.colour = FAINT, .width = 1};
    Ticks ticks = ticks_across(&chart);
    for (size_t i = 0; i < ticks.count; i++) {
        const double x = chart_point(&chart, ticks.values[i], 0).x;
        paint_line(chart.cairo, (Point){x, 0}, (Point){x, chart.box.height}, grid);
    }
    ticks = ticks_up(&up, chart.box.height);
    for (size_t i = 0; i < ticks.count; i++) {
        const double y = chart_point(&chart, 0, ticks.values[i]).y;
        paint_line(chart.cairo, (Point){0, y}, (Point){width, y}, grid);
    }
    chart_axes(&chart, true, true);
    return chart;
}

void chart_clip(const Chart *chart, double slack) {
    const Box *box = &chart->box;
    cairo_save(chart->cairo);
    cairo_rectangle(chart->cairo, box->left - slack, box->top - slack, box->width + 2 * slack,
                    box->height + 2 * slack);
    cairo_clip(chart->cairo);
}

void chart_curve(const Chart *chart, const Point *points, size_t count, Pen pen) {
    chart_clip(chart, 1);
    bool pen_down = false;
    for (size_t i = 0; i < count; i++) {
        extend_path(chart->cairo, chart_point(chart, points[i].x, points[i].y), &pen_down);
    }
    stroke_path(chart->cairo, pen);
    cairo_restore(chart->cairo);
    if (count == 1) { // or nothing would show
        pen = (Pen){.colour = pen.colour, .mark = DOT, .radius = 3.5};
    }
    for (size_t i = 0; i < count; i++) {
        paint_mark(chart->cairo, chart_point(chart, points[i].x, points[i].y), pen);
    }
}

Colour ramp_at(const Ramp *ramp, double value) {
    const double share = scale_share(&ramp->scale, value);
    return ramp_colour(ramp->dark_is_low ? 1 - share : share);
}

void paint_colour_bar(cairo_t *cairo, Box beside, const Ramp *ramp) {
    const Range range = ramp->scale.range;
    const double height = fmin(fmax(beside.height, 120), 320);
    const Box bar = {beside.left + beside.width + 14, beside.top, BAR_WIDTH, height};
    for (size_t i = 0; i < BAR_STEPS; i++) { // each overlaps the last, which leaves no seams
        const double share = (double)i / BAR_STEPS;
        paint_box(
            cairo, (Box){bar.left, bar.top, bar.width, height * (1 - share)},
            ramp_at(ramp, range.low + (range.high - range.low) * (double)i / (BAR_STEPS - 1)));
    }
    cairo_rectangle(cairo, bar.left, bar.top, bar.width, bar.height);
    stroke_path(cairo, FRAME);
    label_upright(cairo, (Box){bar.left + bar.width, bar.top, 0, height}, &ramp->scale, 1,
                  ramp->open_ended);
}
