// Loops that pick out the least of many values.
#include "kernels/vector.h"

INLINE Vector load_or_infinity(const float *from, size_t lanes) {
    return choose(first_lanes(lanes), load(from, lanes), splat(INFINITY));
}

static void fold_minima(const float *values, size_t count, float *minima, size_t groups) {
    for (size_t group = 0; group < groups; group += LANES) {
        Vector least = splat(INFINITY);
        size_t at = group;
        for (; at + LANES <= count; at += groups) {
            const Vector next = load(values + at, LANES);
            least = choose(next < least, next, least);
        }
        if (at < count) {
            const Vector next = load_or_infinity(values + at, count - at);
            least = choose(next < least, next, least);
        }
        store(minima + group, least, LANES);
    }
}

static float kth_least(const float *values, size_t count, size_t k) {
    Vector best = splat(-INFINITY);
    EACH_VECTOR(count, {
        const Vector own = load(values + at, lanes);
        Mask ranks = {0};
        for (size_t i = 0; i < count; i++) {
            ranks -= values[i] < own;
        }
        best = choose((ranks < (int32_t)k) & first_lanes(lanes), maximum(best, own), best);
    });
    return lane_maximum(best);
}

static size_t list_up_to(const float *values, size_t count, float bound, uint32_t *indexes) {
    size_t found = 0;
    for (size_t first = 0; first < count; first += 64) {
        uint64_t bits = 0;
        EACH_VECTOR(smaller(64, count - first), {
            const Mask within = (load(values + first + at, lanes) <= bound) & first_lanes(lanes);
            bits |= (uint64_t)true_lanes(within) << at;
        });
        for (; bits != 0; bits &= bits - 1) {
            indexes[found++] = (uint32_t)first + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return found;
}

const SelectKernels FOR_THIS_ISA(select_kernels) = {fold_minima, kth_least, list_up_to};
