// Divides a site into cells, whatever the unit of its coordinates.
#pragma once

#include "stream/labels.h"

// Numbers each record's cell, or gives NOT_FOUND if it has no position. Returns how many there are.
size_t cells_assign(const Labels *labels, size_t count, size_t *cells);
