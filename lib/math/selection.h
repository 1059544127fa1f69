// The k least of many values, with few branches and no sorting.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Writes their indexes in rising order of index, and returns their number, which is less than k
// only if there are too few. Of equal values the first are taken, and NaN never is. `indexes` has
// room for `count`.
size_t select_least(const float *values, size_t count, size_t k, uint32_t *indexes);
