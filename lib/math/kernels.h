// The loops of lib/kernels, which is compiled once for each instruction set, and the choice
// between them. All are single-threaded; matrix.h, arrays.h and lib/nn are their public face.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TILE_ROWS = 6 };

// c = rectify(bias + start + a b). Each element is one chain of multiply-adds in order of depth,
// so it does not depend on how the work was cut up.
// The depth is `runs` runs of `run_length`, which lets `a` be the patches of an image in place.
typedef struct {
    size_t rows, columns, runs, run_length;
    const float *a;
    const size_t *row_offsets; // or NULL for multiples of row_stride
    size_t row_stride, run_stride, step;
    const float *b; // panels of `panel_width` columns, readable up to a whole vector
    size_t b_stride, panel_stride;
    bool prefetch;             // fetch each following panel early: `b` is packed and not cached
    const float *bias, *start; // either may be NULL; `start` may be `c`
    size_t start_stride;
    float slope; // 1 for none
    float *c;
    size_t c_stride;
} Block;

typedef struct {
    size_t lanes, panel_width;
    void (*multiply)(const Block *block);

    // Copies depth x columns into one panel with rows `stride` apart, padded with zeros.
    void (*pack)(const float *from, size_t depth_stride, size_t column_stride, size_t depth,
                 size_t columns, float *panel, size_t stride);

    // One row of `multiply` from its nonzero terms alone, with the same result.
    void (*multiply_sparse)(const Block *block, const uint32_t *nonzero, size_t count);
    size_t (*find_nonzero)(const float *values, size_t count, uint32_t *indexes);
} ProductKernels;

typedef struct {
    float shrink, beta1, beta2, step_size, variance_scale, epsilon;
} AdamStep;

typedef struct {
    float (*dot)(const float *a, const float *b, size_t count);
    float (*squared_distance)(const float *a, const float *b, size_t count);
    float (*absolute_distance)(const float *a, const float *b, size_t count);
    float (*sum)(const float *values, size_t count);
    size_t (*largest)(const float *values, size_t count);
    void (*blend)(float *to, float kept, float scale, const float *from, size_t count);
    void (*exponentials)(const float *in, float *out, size_t count);
    float (*softmax)(const float *in, float *out, size_t count);
    void (*adam)(const AdamStep *step, const float *gradients, float *means, float *variances,
                 float *parameters, size_t count);

    // Takes `gradient` back through a LeakyReLU that gave `out`; sums its columns unless NULL.
    void (*unrectify)(const float *out, float slope, float *gradient, size_t rows, size_t columns,
                      float *sums);
} ArrayKernels;

// Part of a map. Pixel (y, x) is at origin + y * row_stride + x * pixel_stride, and exists only
// for top <= y < bottom and left <= x < right. The sum may wrap around to reach it.
typedef struct {
    size_t origin, row_stride, pixel_stride, channels;
    size_t top, bottom, left, right;
} Patch;

// Winograd's F(4 x 4, 3 x 3). The 36 transformed values of a channel lie `stride` apart. Channels
// are padded to whole vectors and cut into panels, as `b` is, that lie `panel_stride` apart.
typedef void Expand(const float *map, const Patch *patch, float *to, size_t stride,
                    size_t panel_stride);

typedef struct {
    Expand *expand_input, *expand_filter, *expand_gradient; // from 6 x 6, 3 x 3 and 4 x 4

    // To 4 x 4, or with `pools` to the 2 x 2 maxima of that. `bias` may be NULL.
    void (*contract_output)(const float *from, size_t stride, const float *bias, float slope,
                            bool pools, float *map, const Patch *patch);
    void (*contract_filter)(const float *from, size_t stride, float *map, const Patch *patch);
} WinogradKernels;

// `count` pixels of rectify(in * scales + shifts). With `pool_stride`, the distance to the next
// row of the input, each is the maximum over 2 x 2 pixels.
typedef struct {
    const float *in, *scales, *shifts;
    size_t count, channels, in_stride, pool_stride;
    float slope;
} Strip;

typedef struct {
    void (*normalize)(const Strip *strip, float *out);

    // For each channel, the sum of in - centres, and after those the sums of its square.
    void (*moments)(const Strip *strip, const float *centres, float *sums);

    // The same for g and g * (in - centres), g being `gradient` taken back through the rectifier.
    void (*gradient_moments)(const Strip *strip, const float *gradient, const float *centres,
                             float *sums);

    // out = g * scales + in * gains + offsets, laid out as `in`, which it may be. NULL is g = 0.
    void (*unnormalize)(const Strip *strip, const float *gradient, const float *gains,
                        const float *offsets, float *out);

    // The maximum over the patch if `scale` is 0, or else its sum times `scale`; for `count`
    // patches that lie `step` apart, into pixels that lie `out_stride` apart.
    void (*pool)(const float *map, const Patch *patch, float scale, size_t count, size_t step,
                 float *out, size_t out_stride);
} MapKernels;

// One reading, to be compared with a row of bytes at each of many places.
typedef struct {
    float level, sharpness;
    size_t row; // where it starts in the tables
} Clue;

// The readings scatter about `levels` by a Student's t, and so does an offset that they share.
typedef struct {
    const Clue *clues;
    size_t count, places; // a multiple of MATCH_BLOCK
    const uint8_t *levels, *evidence;
    const float *priors;
    float evidence_step;
    float reach, shrink; // the offset is the shrunk sum of residuals cut off at this reach
    float offset_sharpness, offset_weight, misfit_weight;
} Match;

enum { MATCH_BLOCK = 32 };

// Points with a weight each, one array for each coordinate.
typedef struct {
    const float *x, *y, *z, *weights;
    size_t count;
} Cloud;

enum { OVERLAP_BLOCK = 64 };

typedef struct {
    const float *column;
    float value;
} DenseTerm;

// One query against many rows, whose columns and sizes are padded to OVERLAP_BLOCK.
typedef struct {
    const DenseTerm *terms;
    size_t count, rows;
    const float *sizes; // of each row: its sum with `by_minima`, or else its sum of squares
    float size;
    bool by_minima; // for Sorensen's distance, and not the squared Euclidean
} Overlap;

typedef struct {
    void (*score)(const Match *match, float *scores);
    // Keeps each vector of points in which one weighs more than `least`, and notes where it starts.
    size_t (*sift)(const Cloud *cloud, float least, float *const kept[4], uint32_t *starts);
    // Starts at the mean and takes steps towards the geometric median. Returns the mean distance.
    float (*centre)(const Cloud *cloud, size_t steps, float softness, float centre[3]);
    // `distances` arrives with the overlaps of any other terms.
    void (*measure)(const Overlap *overlap, float *distances);
} PlaceKernels;

typedef struct {
    // The least of each index modulo `groups`, which is a multiple of 16. NaN is passed over.
    void (*fold_minima)(const float *values, size_t count, float *minima, size_t groups);
    float (*kth_least)(const float *values, size_t count, size_t k); // in quadratic time
    size_t (*list_up_to)(const float *values, size_t count, float bound, uint32_t *indexes);
} SelectKernels;

typedef struct {
    const char *name;
    const ProductKernels *product;
    const ArrayKernels *array;
    const WinogradKernels *winograd;
    const MapKernels *map;
    const PlaceKernels *place;
    const SelectKernels *select;
} Kernels;

#define DECLARE_KERNELS(isa)                                                                       \
    extern const ProductKernels product_kernels_##isa;                                             \
    extern const ArrayKernels array_kernels_##isa;                                                 \
    extern const WinogradKernels winograd_kernels_##isa;                                           \
    extern const MapKernels map_kernels_##isa;                                                     \
    extern const PlaceKernels place_kernels_##isa;                                                 \
    extern const SelectKernels select_kernels_##isa

DECLARE_KERNELS(baseline);
DECLARE_KERNELS(avx2);
DECLARE_KERNELS(avx512);

// The widest set that the processor has, or the narrower one that $RSSIKIT_ISA names.
extern const Kernels *kernels;

// For tests: makes the index-th usable set, narrowest first, the current one. False past the last.
bool kernels_select(size_t index);
