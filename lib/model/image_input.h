// How an image becomes a network's input.
#pragma once

#include "nn/shape.h"
#include "stream/record.h"
#include "stream/value.h"

// Either it is resized, or each pixel is shared between the two nearest of some evenly spaced
// levels, and a black one goes to none. A mean over readings then keeps their histogram, which
// tells points apart better than their mean does.
typedef struct {
    Shape image, tensor;
    size_t levels; // 0 to resize
    double lowest, highest;
} ImageInput;

ImageInput image_input_levelled(Shape image, size_t levels, double lowest, double highest);

static inline Shape shape_of_image(const Image *image) {
    return (Shape){image->rows, image->columns, image->channels};
}

static inline size_t shape_row_size(Shape shape) {
    return shape.columns * shape.channels;
}

// Fails unless the scan has an image of this shape.
bool check_image(const Record *scan, Shape shape);

void image_input_fill(const ImageInput *input, const uint8_t *pixels, float *out);
void image_input_pack(Buffer *out, const ImageInput *input);
bool image_input_load(ImageInput *input, const Value *packed);
