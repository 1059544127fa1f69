#include "math/kernels.h"

#include <stdlib.h>
#include <string.h>

#define KERNELS(isa)                                                                               \
    {                                                                                              \
#isa, &product_kernels_##isa, &array_kernels_##isa, &winograd_kernels_##isa,               \
            &map_kernels_##isa, &place_kernels_##isa, &select_kernels_##isa                        \
    }

static const Kernels sets[] = {
    KERNELS(baseline),
#ifdef __x86_64__
    KERNELS(avx2),
    KERNELS(avx512),
#endif
};

const Kernels *kernels = sets;

static size_t usable_sets(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return __builtin_cpu_supports("avx512f") ? 3 : 2;
    }
#endif
    return 1;
}

bool kernels_select(size_t index) {
    if (index >= usable_sets()) {
        return false;
    }
    kernels = &sets[index];
    return true;
}

__attribute__((constructor)) static void choose_kernels(void) {
    const char *wanted = getenv("RSSIKIT_ISA");
    for (size_t i = 0; kernels_select(i); i++) {
        if (wanted != NULL && strcmp(wanted, kernels->name) == 0) {
            break;
        }
    }
}
