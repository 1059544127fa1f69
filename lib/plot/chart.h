// A frame with two scaled axes, and the colour bar that may stand beside it.
#pragma once

#include "plot/figure.h"

#include <math.h>

typedef struct {
    double low, high;
} Range;

#define EMPTY_RANGE ((Range){INFINITY, -INFINITY})

static inline void range_add(Range *range, double value) {
    if (isfinite(value)) {
        *range = (Range){fmin(range->low, value), fmax(range->high, value)};
    }
}

typedef struct {
    Range range;
    const char *title;
    bool reversed, logarithmic;
    bool whole; // ticks at whole numbers only
} Scale;

typedef struct {
    Range x, y;
} Extent;

#define EMPTY_EXTENT ((Extent){EMPTY_RANGE, EMPTY_RANGE})

void extent_add(Extent *extent, Point point, double margin);

// Widens the range to round numbers, and an empty or single-valued one to something drawable.
void scale_round_out(Scale *scale);
double scale_share(const Scale *scale, double value); // 0 at the start, 1 at the end

typedef struct {
    cairo_t *cairo;
    Box box;
    Scale across, up;
} Chart;

Chart chart_filling(const Figure *figure, Scale across, Scale up); // with its grid and axes drawn
Point chart_point(const Chart *chart, double across, double up);
void chart_axes(const Chart *chart, bool label_across, bool label_up);

// Confines drawing to the frame until cairo_restore().
void chart_clip(const Chart *chart, double slack);

// Joins the points, which are in the units of the axes, and marks each if the pen has a mark.
void chart_curve(const Chart *chart, const Point *points, size_t count, Pen pen);

typedef struct {
    Scale scale;
    bool dark_is_low;
    bool open_ended; // higher values occur, and share the last colour
} Ramp;

Colour ramp_at(const Ramp *ramp, double value);
void paint_colour_bar(cairo_t *cairo, Box beside, const Ramp *ramp); // on the right of `beside`
