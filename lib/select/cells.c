#include "select/cells.h"

#include "math/thinning.h"

#include <math.h>

enum { CELLS_PER_FLOOR = 64, FEWEST_CELLS = 8 };

// Spacings are shares of the site's diagonal. Points closer than FINE are most likely one place
// with a wobbly position, so they are parted only if the site would have too few cells.
static const double COARSEST = 0.25, FINE = 0.01, FINEST = 1e-7, SHRINK = 0.8;

static size_t thin(const Labels *const *points, size_t count, const double origin[3],
                   double spacing, size_t *cells) {
    Thinning thinning = {.spacing = spacing};
    for (size_t i = 0; i < count; i++) {
        const Labels *point = points[i];
        cells[i] = thinning_add(&thinning, point->floor, point->x - origin[0], point->y - origin[1],
                                point->z - origin[2]);
    }
    const size_t cell_count = thinning.count;
    thinning_free(&thinning);
    return cell_count;
}

static size_t group_points(const Labels *const *points, size_t count, size_t *cells) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    Names floors = {0};
    for (size_t i = 0; i < count; i++) {
        const double position[3] = {points[i]->x, points[i]->y, points[i]->z};
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = fmin(low[axis], position[axis]);
            high[axis] = fmax(high[axis], position[axis]);
        }
        names_add(&floors, (Text){(const char *)&points[i]->floor, sizeof points[i]->floor});
    }
    const size_t wanted = smaller(count, CELLS_PER_FLOOR * floors.count);
    names_free(&floors);
    const double diagonal = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    double spacing = COARSEST;
    for (;;) {
        const size_t cell_count = thin(points, count, low, spacing * diagonal, cells);
        spacing *= SHRINK;
        if (cell_count >= wanted || spacing < (cell_count < FEWEST_CELLS ? FINEST : FINE)) {
            return cell_count;
        }
    }
}

size_t cells_assign(const Labels *labels, size_t count, size_t *cells) {
    const Labels **points = NEW(const Labels *, count);
    Thinning distinct = {0};
    for (size_t i = 0; i < count; i++) {
        const Labels *place = &labels[i];
        cells[i] = NOT_FOUND;
        if (has_position(place)) {
            cells[i] = thinning_add(&distinct, place->floor, place->x, place->y, place->z);
            points[cells[i]] = place;
        }
    }
    size_t *cell_of_point = NEW(size_t, distinct.count);
    const size_t cell_count =
        distinct.count > 0 ? group_points(points, distinct.count, cell_of_point) : 0;
    for (size_t i = 0; i < count; i++) {
        cells[i] = cells[i] == NOT_FOUND ? NOT_FOUND : cell_of_point[cells[i]];
    }
    free(cell_of_point);
    free(points);
    thinning_free(&distinct);
    return cell_count;
}
