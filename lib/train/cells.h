// Rows gathered into cells: small patches of a floor or, without coordinates, stretches of one
// area's recording.
#pragma once

#include "model/places.h"
#include "train/lesson.h"

typedef struct {
    Spot centre;
    uint32_t area;
    int64_t floor;
    const Row **rows;
    size_t count;
} Cell;

typedef struct {
    Cell *items;
    size_t count;
    const Row **rows; // cell after cell
    float resolution; // the finest distance worth telling apart
    float pitch;      // the usual distance from a cell to the nearest other
} Cells;

enum { USUAL_CELL_LIMIT = 1200 };

typedef enum { CELLS_WITHIN_AREAS, CELLS_WITHIN_FLOORS } CellBounds;

// Makes the cells larger until there are about `limit` at most. No length here is in metres, so
// nothing depends on the user's unit.
void cells_form(Cells *cells, const Lesson *lesson, CellBounds bounds, size_t limit);
void cells_free(Cells *cells);

// Writes the nearest other cells on the same floor, `most` at most, and returns their number.
size_t cells_near(const Cells *cells, const Cell *from, size_t most, size_t *near);

// The centres, then points in the gaps between neighbours while there are fewer than `limit`.
void cells_to_places(const Cells *cells, bool spatial, size_t limit, Places *places);
