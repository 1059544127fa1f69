#include "math/selection.h"

#include "math/kernels.h"
#include "math/threads.h"

enum { LEAST_GROUPS = 64 };

// Keeps the values below `bound`, and the first `ties` that equal it.
static size_t trim(const float *values, float bound, size_t ties, uint32_t *indexes, size_t count,
                   float *kept_values) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const float value = values[indexes[i]];
        const bool is_tie = (value == bound) & (ties > 0);
        indexes[kept] = indexes[i];
        kept_values[kept] = value;
        kept += (value < bound) | is_tie;
        ties -= is_tie;
    }
    return kept;
}

// The values are dealt into groups. The k-th least of the groups' minima lets few more than k by.
size_t select_least(const float *values, size_t count, size_t k, uint32_t *indexes) {
    static _Thread_local Scratch scratch;
    const SelectKernels *select = kernels->select;
    const size_t groups = round_up(2 * k, LEAST_GROUPS);
    float *few = scratch_reserve(&scratch, larger(groups, count), sizeof *few);
    select->fold_minima(values, count, few, groups);
    const float rough = select->kth_least(few, groups, k);
    size_t found = select->list_up_to(values, count, rough, indexes);
    found = trim(values, rough, k, indexes, found, few);
    if (found <= k) {
        return found;
    }
    const float bound = select->kth_least(few, found, k);
    size_t ties = k;
    for (size_t i = 0; i < found; i++) {
        ties -= few[i] < bound;
    }
    return trim(values, bound, ties, indexes, found, few);
}
