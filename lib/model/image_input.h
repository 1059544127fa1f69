// How an image becomes a network's input.
#pragma once

#include "nn/shape.h"
#include "stream/record.h"
#include "stream/value.h"

typedef struct {
    Shape image, resized;
    float *offsets; // subtracted from each resized row, before the gain; NULL for neither
    float gain;
} ImageInput;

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
void image_input_free(ImageInput *input);
