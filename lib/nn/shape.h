// Sizes of tensors, which lie row by row with channels last, and of windows that slide over them.
#pragma once

#include <stddef.h>

typedef struct {
    size_t rows, columns, channels;
} Shape;

#define FLAT(width) ((Shape){1, 1, width})

typedef struct {
    size_t rows, columns, stride;
    size_t pad_rows, pad_columns; // on each side
} Window;

#define SQUARE(side, stride, padding) ((Window){side, side, stride, padding, padding})

static inline size_t shape_pixels(Shape shape) {
    return shape.rows * shape.columns;
}

static inline size_t shape_size(Shape shape) {
    return shape.rows * shape.columns * shape.channels;
}

// Rounds down. The window must fit the padded input.
static inline Shape shape_after(Shape in, Window window, size_t channels) {
    return (Shape){(in.rows + 2 * window.pad_rows - window.rows) / window.stride + 1,
                   (in.columns + 2 * window.pad_columns - window.columns) / window.stride + 1,
                   channels};
}
