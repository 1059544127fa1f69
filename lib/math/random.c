#include "math/random.h"

#include <math.h>

double random_normal(Random *random) {
    const double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

void random_fill_normals(Random *random, float *values, size_t count) {
    for (size_t i = 0; i < count; i += 2) {
        values[i] = (float)random_normal(random);
        values[i + 1] = -values[i];
    }
}

void random_shuffle(Random *random, size_t *items, size_t count) {
    for (; count > 1; count--) {
        const size_t chosen = random_below(random, count);
        const size_t last = items[count - 1];
        items[count - 1] = items[chosen];
        items[chosen] = last;
    }
}
