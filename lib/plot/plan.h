// The user's floorplan, and where it lies in the survey's coordinates.
#pragma once

#include "cli/options.h"
#include "plot/paint.h"

typedef struct {
    cairo_surface_t *ink; // black, as opaque as the plan is dark; NULL without a plan
    double width, height;
    cairo_matrix_t to_pixels, from_pixels;
} Plan;

// Fits the placement to three or more "X,Y=COLUMN,ROW", or takes the one word "pixels".
bool plan_place(Plan *plan, const Words *matches);
bool plan_read(Plan *plan, const char *path);
void plan_free(Plan *plan);

static inline Point transformed(const cairo_matrix_t *matrix, Point point) {
    cairo_matrix_transform_point(matrix, &point.x, &point.y);
    return point;
}
