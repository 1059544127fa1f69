// Batches of maps in memory, and the pools over them.
#pragma once

#include "base/memory.h"
#include "math/kernels.h"
#include "nn/shape.h"

// The window of `rows` x `columns` whose corner is at (y, x), which may lie outside the map.
// The map's pixels are `stride` floats apart.
static inline Patch patch_at(Shape shape, size_t stride, size_t image, ptrdiff_t y, ptrdiff_t x,
                             size_t rows, size_t columns) {
    const ptrdiff_t below = (ptrdiff_t)shape.rows - y, beside = (ptrdiff_t)shape.columns - x;
    return (Patch){
        .origin = ((image * shape.rows + (size_t)y) * shape.columns + (size_t)x) * stride,
        .row_stride = shape.columns * stride,
        .pixel_stride = stride,
        .channels = shape.channels,
        .top = y < 0 ? (size_t)-y : 0,
        .bottom = below < 0 ? 0 : smaller((size_t)below, rows),
        .left = x < 0 ? (size_t)-x : 0,
        .right = beside < 0 ? 0 : smaller((size_t)beside, columns),
    };
}

typedef struct {
    Shape in;
    Window window;
    bool averages;                // or takes the maximum
    size_t in_stride, out_stride; // floats from one pixel to the next
} Pooling;

void pool_maps(const Pooling *pooling, const float *in, size_t batch, float *out);
