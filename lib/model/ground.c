#include "model/ground.h"

enum { SQUARE_LIMIT = 1 << 20 };

#define NOWHERE UINT32_MAX
#define WALKED_REACH 0.9F // in sides: people go no further than this from a place
#define DRAWN_REACH 3

static size_t floor_index(const Ground *ground, int64_t floor) {
    size_t index = 0;
    while (index < ground->floor_count && ground->floors[index] != floor) {
        index++;
    }
    return index;
}

static void measure(Ground *ground) {
    const Places *places = ground->places;
    Spot low = places->spots[0], high = low;
    ground->floors = NEW(int64_t, ground->site->area_count);
    for (size_t i = 0; i < places->count; i++) {
        low = (Spot){fminf(low.x, places->spots[i].x), fminf(low.y, places->spots[i].y)};
        high = (Spot){fmaxf(high.x, places->spots[i].x), fmaxf(high.y, places->spots[i].y)};
        const int64_t floor = places_floor(places, ground->site, i);
        if (floor_index(ground, floor) == ground->floor_count) {
            ground->floors[ground->floor_count++] = floor;
        }
    }
    const double width = (double)high.x - low.x, height = (double)high.y - low.y;
    double side = places->pitch;
    while ((width / side + 3) * (height / side + 3) * (double)ground->floor_count > SQUARE_LIMIT) {
        side *= 1.25;
    }
    ground->side = (float)side;
    ground->left = low.x - 1.5F * ground->side;
    ground->top = low.y - 1.5F * ground->side;
    ground->columns = (size_t)(width / side + 3.5);
    ground->rows = (size_t)(height / side + 3.5);
}

static size_t bounded(float value, size_t highest) {
    return value >= (float)highest ? highest : value > 0 ? (size_t)value : 0;
}

void ground_lay(Ground *ground, const Site *site, const Places *places) {
    *ground = (Ground){site, places};
    measure(ground);
    const size_t count = ground->floor_count * ground->rows * ground->columns;
    float *gaps = NEW(float, count);
    ground->squares = memset(NEW(uint32_t, count), UINT8_MAX, count * sizeof(uint32_t));
    for (uint32_t place = 0; place < places->count; place++) {
        const float x = (places->spots[place].x - ground->left) / ground->side - 0.5F;
        const float y = (places->spots[place].y - ground->top) / ground->side - 0.5F;
        const size_t first_row =
            floor_index(ground, places_floor(places, site, place)) * ground->rows;
        for (size_t row = bounded(y - DRAWN_REACH, ground->rows);
             row < bounded(y + DRAWN_REACH + 1, ground->rows); row++) {
            for (size_t column = bounded(x - DRAWN_REACH, ground->columns);
                 column < bounded(x + DRAWN_REACH + 1, ground->columns); column++) {
                const size_t at = (first_row + row) * ground->columns + column;
                const float gap = hypotf((float)column - x, (float)row - y);
                if (ground->squares[at] == NOWHERE || gap < gaps[at]) {
                    gaps[at] = gap;
                    ground->squares[at] = 2 * place + (gap < WALKED_REACH);
                }
            }
        }
    }
    free(gaps);
}

void ground_draw(const Ground *ground, const float *scores, Fix *fix) {
    const size_t floor = floor_index(ground, fix->place.floor);
    if (floor == ground->floor_count) {
        return;
    }
    const Site *site = ground->site;
    const Spot spot = site_spot(site, &fix->place);
    Sketch *sketch = &fix->sketch;
    sketch->columns = smaller(ground->columns, SKETCH_SIDE);
    sketch->rows = smaller(ground->rows, SKETCH_SIDE);
    const size_t left = bounded((spot.x - ground->left) / ground->side - 0.5F * SKETCH_SIDE,
                                ground->columns - sketch->columns);
    const size_t top = bounded((spot.y - ground->top) / ground->side - 0.5F * SKETCH_SIDE,
                               ground->rows - sketch->rows);
    sketch->side = site->unit * ground->side;
    sketch->x = site->centroid.x + site->unit * ground->left + sketch->side * (double)left;
    sketch->y = site->centroid.y + site->unit * ground->top + sketch->side * (double)top;
    float best = -INFINITY;
    for (size_t place = 0; place < ground->places->count; place++) {
        if (scores[place] > best && places_floor(ground->places, site, place) == fix->place.floor) {
            best = scores[place];
        }
    }
    uint8_t *out = sketch->squares;
    for (size_t row = top; row < top + sketch->rows; row++) {
        const uint32_t *squares = ground->squares + (floor * ground->rows + row) * ground->columns;
        for (size_t column = left; column < left + sketch->columns; column++) {
            const uint32_t square = squares[column];
            const float misfit = square == NOWHERE ? INFINITY : best - scores[square / 2];
            const size_t steps = bounded(misfit / SKETCH_STEP + 0.5F, SKETCH_STEPS - 1);
            *out++ = (uint8_t)(2 * steps + (square != NOWHERE && square % 2 == 1));
        }
    }
}

void ground_free(Ground *ground) {
    free(ground->floors);
    free(ground->squares);
}
