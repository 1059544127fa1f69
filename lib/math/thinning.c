#include "math/thinning.h"

#include "base/memory.h"

#include <math.h>

typedef struct {
    double layer, column, row;
} Square;

static Text square_key(const Square *square) {
    return (Text){(const char *)square, sizeof *square};
}

// Squares are two spacings wide, so a point's neighbourhood touches four at most.
static double square_index(const Thinning *thinning, double coordinate) {
    const double side = 2 * thinning->spacing;
    return (side > 0 ? floor(coordinate / side) : coordinate) + 0.0; // adding 0 turns -0 into 0
}

// Found from the point's own square, which rounding could otherwise skip.
static double nearer_square(const Thinning *thinning, double coordinate) {
    const double own = square_index(thinning, coordinate);
    return own + (coordinate < (2 * own + 1) * thinning->spacing ? -1 : 1);
}

static size_t nearest_kept(const Thinning *thinning, double layer, const KeptPoint *point) {
    const double reach = thinning->spacing;
    // The slack keeps points of a grid whose pitch is the spacing, in any unit.
    double best = reach * reach * (1 - 1e-9);
    size_t nearest = NOT_FOUND;
    for (int corner = 0; corner < 4; corner++) {
        const Square square = {layer,
                               (corner & 1 ? nearer_square : square_index)(thinning, point->x),
                               (corner & 2 ? nearer_square : square_index)(thinning, point->y)};
        const size_t index = names_find(&thinning->squares, square_key(&square));
        size_t i = index == NOT_FOUND ? NOT_FOUND : thinning->first_in_square[index];
        for (; i != NOT_FOUND; i = thinning->kept[i].next_in_square) {
            const double dx = thinning->kept[i].x - point->x;
            const double dy = thinning->kept[i].y - point->y;
            const double dz = thinning->kept[i].z - point->z;
            const double squared = dx * dx + dy * dy + dz * dz;
            if (squared == 0) {
                return i;
            }
            if (squared < best) {
                best = squared * (1 - 1e-9);
                nearest = i;
            }
        }
    }
    return nearest;
}

static size_t find_or_keep(Thinning *thinning, int64_t layer, KeptPoint point) {
    const size_t nearest = nearest_kept(thinning, (double)layer, &point);
    if (nearest != NOT_FOUND) {
        return nearest;
    }
    const Square square = {(double)layer, square_index(thinning, point.x),
                           square_index(thinning, point.y)};
    const size_t known_squares = thinning->squares.count;
    const size_t index = names_add(&thinning->squares, square_key(&square));
    RESERVE(thinning->first_in_square, thinning->square_capacity, index + 1);
    if (index < known_squares) {
        point.next_in_square = thinning->first_in_square[index];
    }
    thinning->first_in_square[index] = thinning->count;
    RESERVE(thinning->kept, thinning->capacity, thinning->count + 1);
    thinning->kept[thinning->count] = point;
    return thinning->count++;
}

size_t thinning_add(Thinning *thinning, int64_t layer, double x, double y, double z) {
    const KeptPoint *last = &thinning->last;
    if (thinning->count == 0 || layer != thinning->last_layer || x != last->x || y != last->y ||
        z != last->z) {
        thinning->last = (KeptPoint){x, y, z, NOT_FOUND};
        thinning->last_layer = layer;
        thinning->last_answer = find_or_keep(thinning, layer, *last);
    }
    return thinning->last_answer;
}

void thinning_free(Thinning *thinning) {
    free(thinning->kept);
    free(thinning->first_in_square);
    names_free(&thinning->squares);
    *thinning = (Thinning){0};
}
