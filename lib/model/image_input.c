#include "model/image_input.h"

#include "math/arrays.h"
#include "nn/resize.h"
#include "stream/pack.h"

bool check_image(const Record *scan, Shape shape) {
    const Image *image = &scan->image;
    if (!record_has(scan, FIELD_IMAGE)) {
        return fail("a scan has no image; put rssi2img before this stage");
    }
    if (image->rows != shape.rows || image->columns != shape.columns ||
        image->channels != shape.channels) {
        return fail("an image's size is %zu x %zu x %zu where %zu x %zu x %zu is needed; make all "
                    "images with one rssi2img, or with its --from",
                    image->rows, image->columns, image->channels, shape.rows, shape.columns,
                    shape.channels);
    }
    return true;
}

void image_input_fill(const ImageInput *input, const uint8_t *pixels, float *out) {
    const size_t width = shape_row_size(input->resized);
    resize_image(pixels, input->image, out, input->resized);
    for (size_t row = 0; input->offsets != NULL && row < input->resized.rows; row++) {
        floats_blend(out + row * width, input->gain, -input->gain, input->offsets, width);
    }
}

static void pack_shape(Buffer *out, Shape shape) {
    Map map = map_begin(out);
    pack_size(map_key(&map, "rows"), shape.rows);
    pack_size(map_key(&map, "columns"), shape.columns);
    pack_size(map_key(&map, "channels"), shape.channels);
}

void image_input_pack(Buffer *out, const ImageInput *input) {
    Map map = map_begin(out);
    pack_shape(map_key(&map, "image"), input->image);
    pack_shape(map_key(&map, "resized"), input->resized);
    if (input->offsets != NULL) {
        pack_floats(map_key(&map, "offsets"), input->offsets, shape_row_size(input->resized));
        pack_floats(map_key(&map, "gain"), &input->gain, 1);
    }
}

static bool load_shape(const Value *map, Shape *shape) {
    return get_size(map, "rows", 1, RECORD_SIZE_LIMIT, &shape->rows) &&
           get_size(map, "columns", 1, RECORD_SIZE_LIMIT / shape->rows, &shape->columns) &&
           get_size(map, "channels", 1, RECORD_SIZE_LIMIT / shape_pixels(*shape), &shape->channels);
}

bool image_input_load(ImageInput *input, const Value *packed) {
    if (!load_shape(value_find(packed, "image"), &input->image) ||
        !load_shape(value_find(packed, "resized"), &input->resized)) {
        return false;
    }
    if (input->image.channels != 1 && input->image.channels != input->resized.channels) {
        return fail("resizing cannot change the channels");
    }
    return value_find(packed, "offsets") == NULL ||
           (get_new_floats(packed, "offsets", &input->offsets, shape_row_size(input->resized)) &&
            get_floats(packed, "gain", &input->gain, 1));
}

void image_input_free(ImageInput *input) {
    free(input->offsets);
}
