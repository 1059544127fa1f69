// The vector type of the instruction set being compiled, and the few operations that C lacks.
// Defining LANES selects plain C for any width, which lets tests run 16 lanes without AVX-512.
#pragma once

#include "base/memory.h"
#include "math/kernels.h"

#include <math.h>
#include <string.h>

#if defined(LANES)
#elif defined(__AVX512F__)
#define LANES 16
#define X86(name) _mm512_##name##_ps
#elif defined(__AVX2__)
#define LANES 8
#define X86(name) _mm256_##name##_ps
#elif defined(__SSE2__)
#define LANES 4
#define X86(name) _mm_##name##_ps
#elif defined(__aarch64__)
#define LANES 4
#define NEON
#include <arm_neon.h>
#else
#define LANES 4
#endif

#ifdef X86
#include <immintrin.h>
#endif

// A tile of the product fills most of the 16 or 32 vector registers.
#if LANES == 16 || defined(NEON)
enum { TILE_VECTORS = 4 };
#else
enum { TILE_VECTORS = 2 };
#endif

enum { PANEL_WIDTH = TILE_VECTORS * LANES };

#define JOIN(name, isa) name##_##isa
#define NAME_FOR(name, isa) JOIN(name, isa)
#define FOR_THIS_ISA(name) NAME_FOR(name, KERNEL_ISA)

#define INLINE static inline __attribute__((always_inline))
#define ROLLED _Pragma("GCC unroll 1") // or the addresses, all hoisted, crowd out the registers
#define UNROLLED _Pragma("GCC unroll 16")

typedef float Vector __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t Mask __attribute__((vector_size(LANES * sizeof(float))));
typedef float Unaligned __attribute__((vector_size(LANES * sizeof(float)), aligned(4)));

// Runs the statement for each vector of `total` floats, with its offset `at` and its `lanes`.
// The statement is compiled twice, so that whole vectors pay nothing for the ragged end.
#define EACH_VECTOR(total, ...)                                                                    \
    do {                                                                                           \
        const size_t end_ = (total);                                                               \
        size_t at = 0;                                                                             \
        for (const size_t lanes = LANES; at + lanes <= end_; at += lanes) {                        \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        if (at < end_) {                                                                           \
            const size_t lanes = end_ % LANES;                                                     \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

INLINE Vector splat(float value) {
    return value - (Vector){0};
}

INLINE Mask first_lanes(size_t lanes) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Mask number;
    memcpy(&number, numbers, sizeof number);
    return number < (int32_t)lanes;
}

// Lanes past the count are zero, and their memory is not touched.
INLINE Vector load(const float *from, size_t lanes) {
    if (lanes == LANES) {
        return *(const Unaligned *)from;
    }
#if defined(X86) && LANES == 16
    return _mm512_maskz_loadu_ps((__mmask16)((1U << lanes) - 1), from);
#elif defined(X86) && LANES == 8
    return _mm256_maskload_ps(from, (__m256i)first_lanes(lanes));
#else
    Vector vector = {0};
    for (size_t i = 0; i < lanes; i++) {
        vector[i] = from[i];
    }
    return vector;
#endif
}

INLINE void store(float *to, Vector vector, size_t lanes) {
    if (lanes == LANES) {
        *(Unaligned *)to = vector;
        return;
    }
#if defined(X86) && LANES == 16
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << lanes) - 1), vector);
#else // AVX2's masked store is slow on AMD
    UNROLLED for (size_t i = 0; i < LANES - 1; i++) {
        if (i < lanes) {
            to[i] = vector[i];
        }
    }
#endif
}

INLINE Vector load_bytes(const uint8_t *from) {
#if defined(X86) && LANES == 16
    const Mask wide = (Mask)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from));
#elif defined(X86) && LANES == 8
    const Mask wide = (Mask)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
#else
    uint8_t __attribute__((vector_size(LANES))) bytes;
    memcpy(&bytes, from, sizeof bytes);
    const Mask wide = __builtin_convertvector(bytes, Mask);
#endif
    return __builtin_convertvector(wide, Vector);
}

// a * b + c. Spelled out, since a compiler may fuse in one loop and not in another.
INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
#if defined(X86) && defined(__FMA__)
    return X86(fmadd)(a, b, c);
#elif defined(NEON)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

INLINE Vector choose(Mask mask, Vector yes, Vector no) {
    return (Vector)((mask & (Mask)yes) | (~mask & (Mask)no));
}

INLINE Vector maximum(Vector a, Vector b) {
#if defined(X86)
    return X86(max)(a, b);
#elif defined(NEON)
    return vmaxq_f32(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE Vector minimum(Vector a, Vector b) {
#if defined(X86)
    return X86(min)(a, b);
#elif defined(NEON)
    return vminq_f32(a, b);
#else
    return choose(a < b, a, b);
#endif
}

INLINE Vector square_root(Vector vector) {
#if defined(X86)
    return X86(sqrt)(vector);
#elif defined(NEON)
    return vsqrtq_f32(vector);
#else
    for (size_t i = 0; i < LANES; i++) {
        vector[i] = sqrtf(vector[i]);
    }
    return vector;
#endif
}

// One bit for each lane that is not zero.
INLINE unsigned nonzero_lanes(Vector vector) {
#if defined(X86) && LANES == 16
    return _mm512_cmpneq_ps_mask(vector, splat(0));
#elif defined(X86)
    return (unsigned)X86(movemask)((Vector)(vector != 0));
#elif defined(NEON)
    return (unsigned)vaddvq_s32((vector != 0) & (Mask){1, 2, 4, 8});
#else
    unsigned bits = 0;
    for (size_t i = 0; i < LANES; i++) {
        bits |= (unsigned)(vector[i] != 0) << i;
    }
    return bits;
#endif
}

INLINE unsigned true_lanes(Mask mask) {
    return nonzero_lanes((Vector)(mask & (Mask)splat(1)));
}

INLINE Vector magnitude(Vector vector) {
    return (Vector)((Mask)vector & INT32_MAX);
}

// LeakyReLU for a slope in [0, 1]. Adding zero keeps ReLU from giving -0.
INLINE Vector rectify(Vector vector, Vector slope) {
    return maximum(vector, multiply_add(vector, slope, splat(0)));
}

INLINE float lane_sum(Vector vector) {
    float lane[LANES];
    memcpy(lane, &vector, sizeof lane);
    UNROLLED for (size_t i = LANES - 1; i > 0; i--) {
        lane[i - ((size_t)1 << (31 - __builtin_clz((unsigned)i)))] += lane[i]; // halves fold
    }
    return lane[0];
}

INLINE float lane_maximum(Vector vector) {
    float lane[LANES];
    memcpy(lane, &vector, sizeof lane);
    UNROLLED for (size_t i = LANES - 1; i > 0; i--) {
        float *other = &lane[i - ((size_t)1 << (31 - __builtin_clz((unsigned)i)))];
        *other = lane[i] > *other ? lane[i] : *other;
    }
    return lane[0];
}
