#include "model/image_input.h"

#include "nn/resize.h"
#include "stream/pack.h"

ImageInput image_input_levelled(Shape image, size_t levels, double lowest, double highest) {
    const Shape tensor = {image.rows, 1, shape_row_size(image) * levels};
    return (ImageInput){image, tensor, levels, lowest, highest};
}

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
    if (input->levels == 0) {
        resize_image(pixels, input->image, out, input->tensor);
        return;
    }
    const float top = (float)(input->levels - 1), lowest = (float)input->lowest;
    const float scale = top / (float)(input->highest - input->lowest);
    memset(out, 0, shape_size(input->tensor) * sizeof *out);
    for (size_t i = 0; i < shape_size(input->image); i++, out += input->levels) {
        const float at = ((float)pixels[i] - lowest) * scale;
        const float level = at < 0 ? 0 : at > top ? top : at;
        const int below = (int)level - (level == top);
        if (pixels[i] > 0) {
            out[below + 1] = level - (float)below;
            out[below] = 1 - out[below + 1];
        }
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
    if (input->levels == 0) {
        pack_shape(map_key(&map, "resized"), input->tensor);
        return;
    }
    pack_size(map_key(&map, "levels"), input->levels);
    pack_number(map_key(&map, "lowest"), input->lowest);
    pack_number(map_key(&map, "highest"), input->highest);
}

static bool load_shape(const Value *map, Shape *shape) {
    return get_size(map, "rows", 1, RECORD_SIZE_LIMIT, &shape->rows) &&
           get_size(map, "columns", 1, RECORD_SIZE_LIMIT / shape->rows, &shape->columns) &&
           get_size(map, "channels", 1, RECORD_SIZE_LIMIT / shape_pixels(*shape), &shape->channels);
}

bool image_input_load(ImageInput *input, const Value *packed) {
    if (!load_shape(value_find(packed, "image"), &input->image)) {
        return false;
    }
    if (value_find(packed, "levels") == NULL) {
        return load_shape(value_find(packed, "resized"), &input->tensor) &&
               (input->image.channels == 1 || input->image.channels == input->tensor.channels ||
                fail("resizing cannot change the channels"));
    }
    size_t levels, lowest, highest;
    if (!get_size(packed, "levels", 2, UINT8_MAX, &levels) ||
        !get_size(packed, "lowest", 0, UINT8_MAX - 1, &lowest) ||
        !get_size(packed, "highest", lowest + 1, UINT8_MAX, &highest)) {
        return false;
    }
    *input = image_input_levelled(input->image, levels, (double)lowest, (double)highest);
    return true;
}
