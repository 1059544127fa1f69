#include "train/cells.h"

#include "math/statistics.h"
#include "math/thinning.h"

enum { NEIGHBOURS = 8, STRETCH_ROWS = 16, STRETCHES_AT_LEAST = 4 };

#define STEPS_PER_RANGE 8.0F
#define STEPS_PER_PITCH 2.0F
#define NEIGHBOUR_REACH 3.0F // in pitches
#define SPARSE_REACH 2.5F    // more, for a survey of very few cells
#define FEW_CELLS 50.0F

typedef struct {
    double x, y, squares, count;
} Moments;

// How far a typical anchor is heard, as the RMS radius of the rows that heard it.
static float typical_range(const Lesson *lesson) {
    const Norm *norm = lesson->survey->frame.norm;
    if (norm == NULL) {
        return 0.5F;
    }
    Moments *moments = NEW(Moments, norm->anchors.count);
    for (size_t i = 0; i < lesson->count; i++) {
        const Row *row = lesson->rows[i];
        const Spot at = row->spot;
        for (size_t j = 0; j < row->print.count; j++) {
            Moments *sum = &moments[row->print.heard[j].anchor];
            *sum = (Moments){sum->x + at.x, sum->y + at.y, sum->squares + at.x * at.x + at.y * at.y,
                             sum->count + 1};
        }
    }
    double ranges = 0;
    double readings = 0;
    for (size_t anchor = 0; anchor < norm->anchors.count; anchor++) {
        const Moments sum = moments[anchor];
        ranges += sqrt(fmax(0, sum.squares * sum.count - sum.x * sum.x - sum.y * sum.y));
        readings += sum.count;
    }
    free(moments);
    return (float)fmax(ranges / readings, 1e-4);
}

static size_t number_by_position(const Lesson *lesson, CellBounds bounds, size_t limit,
                                 float *spacing, size_t *numbers) {
    for (;;) {
        Thinning thinning = {.spacing = *spacing};
        for (size_t i = 0; i < lesson->count; i++) {
            const Row *row = lesson->rows[i];
            const int64_t layer = bounds == CELLS_WITHIN_AREAS ? row->area : row->labels.floor;
            numbers[i] = thinning_add(&thinning, layer, row->spot.x, row->spot.y, row->spot.z);
        }
        const size_t count = thinning.count;
        thinning_free(&thinning);
        if (count <= limit || *spacing > 10) { // that is wider than the site
            return count;
        }
        *spacing *= fmaxf(1.1F, sqrtf((float)count / (float)limit));
    }
}

static size_t number_by_stretch(const Lesson *lesson, size_t limit, size_t *numbers) {
    const size_t area_count = lesson->survey->site.area_count;
    size_t *sizes = NEW(size_t, 3 * area_count);
    size_t *filled = sizes + area_count;
    size_t *current = filled + area_count;
    for (size_t i = 0; i < lesson->count; i++) {
        sizes[lesson->rows[i]->area]++;
    }
    size_t count = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        const size_t area = lesson->rows[i]->area;
        const size_t usual = smaller(STRETCH_ROWS, sizes[area] / STRETCHES_AT_LEAST);
        if (filled[area]++ % larger(usual, lesson->count / limit + 1) == 0) {
            current[area] = count++;
        }
        numbers[i] = current[area];
    }
    free(sizes);
    return count;
}

static void gather(Cells *cells, const Lesson *lesson, const size_t *numbers) {
    cells->items = NEW(Cell, cells->count);
    cells->rows = NEW(const Row *, lesson->count);
    for (size_t i = 0; i < lesson->count; i++) {
        cells->items[numbers[i]].count++;
    }
    for (size_t i = 0, start = 0; i < cells->count; i++) {
        cells->items[i].rows = cells->rows + start;
        start += cells->items[i].count;
        cells->items[i].count = 0;
    }
    for (size_t i = 0; i < lesson->count; i++) {
        const Row *row = lesson->rows[i];
        Cell *cell = &cells->items[numbers[i]];
        cell->rows[cell->count++] = row;
        cell->centre = spot_between(cell->centre, row->spot, 1 / (float)cell->count);
        cell->area = row->area;
        cell->floor = row->labels.floor;
    }
}

static size_t nearest_cells(const Cells *cells, const Cell *from, float reach, size_t most,
                            size_t *near) {
    float distances[NEIGHBOURS];
    size_t count = 0;
    most = smaller(most, NEIGHBOURS);
    for (size_t i = 0; i < cells->count; i++) {
        // Later cells seem a hair further, so that ties on a grid do not hang on rounding.
        const float distance = spot_squared_distance(from->centre, cells->items[i].centre) *
                               (1 + 1e-4F * (float)(i % 64));
        if (&cells->items[i] == from || cells->items[i].floor != from->floor ||
            distance > reach * reach || (count == most && distance >= distances[most - 1])) {
            continue;
        }
        size_t at = count < most ? count++ : most - 1;
        for (; at > 0 && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            near[at] = near[at - 1];
        }
        distances[at] = distance;
        near[at] = i;
    }
    return count;
}

// People walk in the wide gaps of a small survey, whereas those of a large one are walls and yards.
size_t cells_near(const Cells *cells, const Cell *from, size_t most, size_t *near) {
    const float count = (float)cells->count / FEW_CELLS;
    const float reach = NEIGHBOUR_REACH + SPARSE_REACH / (1 + count * count);
    return nearest_cells(cells, from, reach * cells->pitch, most, near);
}

static float usual_gap(const Cells *cells) {
    double *gaps = NEW(double, cells->count);
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++) {
        size_t nearest = 0;
        if (nearest_cells(cells, &cells->items[i], INFINITY, 1, &nearest) > 0) {
            gaps[count++] = spot_distance(cells->items[i].centre, cells->items[nearest].centre);
        }
    }
    const float gap = (float)quantile(gaps, count, 0.5);
    free(gaps);
    return gap > cells->resolution ? gap : cells->resolution;
}

void cells_form(Cells *cells, const Lesson *lesson, CellBounds bounds, size_t limit) {
    size_t *numbers = NEW(size_t, lesson->count);
    const bool spatial = lesson->survey->spatial;
    *cells = (Cells){.resolution = spatial ? typical_range(lesson) / STEPS_PER_RANGE : 1};
    cells->count = spatial ? number_by_position(lesson, bounds, limit, &cells->resolution, numbers)
                           : number_by_stretch(lesson, limit, numbers);
    gather(cells, lesson, numbers);
    cells->pitch = spatial ? usual_gap(cells) : 1;
    free(numbers);
}

void cells_free(Cells *cells) {
    free(cells->items);
    free((void *)cells->rows);
    *cells = (Cells){0};
}

static void fill_gap(const Cell *a, const Cell *b, float step, Thinning *taken, Places *places) {
    const size_t parts = (size_t)(spot_distance(a->centre, b->centre) / step + 0.49F);
    for (size_t part = 1; part < parts; part++) {
        const Spot spot = spot_between(a->centre, b->centre, (float)part / (float)parts);
        const size_t known = taken->count;
        if (thinning_add(taken, a->floor, spot.x, spot.y, spot.z) == known) {
            places_add(places, spot, 2 * part <= parts ? a->area : b->area);
        }
    }
}

void cells_to_places(const Cells *cells, bool spatial, size_t limit, Places *places) {
    for (float step = fmaxf(cells->resolution, cells->pitch / STEPS_PER_PITCH);; step *= 1.2F) {
        Thinning taken = {.spacing = 0.68 * step};
        places->count = 0;
        places->pitch = fminf(step, cells->pitch);
        for (size_t i = 0; i < cells->count; i++) {
            const Cell *cell = &cells->items[i];
            thinning_add(&taken, cell->floor, cell->centre.x, cell->centre.y, cell->centre.z);
            places_add(places, cell->centre, cell->area);
        }
        for (size_t i = 0; spatial && i < cells->count; i++) {
            size_t near[NEIGHBOURS];
            const size_t count = cells_near(cells, &cells->items[i], NEIGHBOURS, near);
            for (size_t j = 0; j < count; j++) {
                fill_gap(&cells->items[i], &cells->items[near[j]], step, &taken, places);
            }
        }
        thinning_free(&taken);
        if (places->count <= larger(limit, cells->count)) {
            return;
        }
    }
}
