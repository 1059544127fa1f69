// Seeded random numbers (SplitMix64), the same on every machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

// Each `purpose` gives an unrelated sequence for the same seed.
static inline Random random_seeded(uint64_t seed, uint64_t purpose) {
    Random random = {seed};
    random.state = random_bits(&random) ^ purpose;
    return (Random){random_bits(&random)};
}

static inline double random_uniform(Random *random) { // in [0, 1)
    return (double)(int64_t)(random_bits(random) >> 11) * 0x1p-53;
}

static inline size_t random_below(Random *random, size_t limit) {
    return (size_t)(random_uniform(random) * (double)limit);
}

double random_normal(Random *random);
// An even count of them, in pairs of opposite sign, so that a table's mean is exactly 0.
void random_fill_normals(Random *random, float *values, size_t count);

void random_shuffle(Random *random, size_t *items, size_t count);
