#include "steps/image_png.h"

#include "base/output.h"

#include <errno.h>
#include <png.h>
#include <sys/stat.h>

static bool encode(Buffer *out, const Image *image) {
    png_image png = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)image->columns,
        .height = (png_uint_32)image->rows,
        .format = image->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
    };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    if (!png_image_write_to_memory(&png, buffer_extend(out, size), &size, 0, image->pixels, 0,
                                   NULL)) {
        return fail("cannot make a PNG: %s", png.message);
    }
    out->size = size;
    return true;
}

bool image_save_png(const Image *image, const char *folder, size_t number) {
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        return fail_errno("cannot make the folder %s", folder);
    }
    Buffer path = {0};
    Output output = {0};
    buffer_printf(&path, "%s/%06zu.png%c", folder, number, '\0');
    const bool ok = output_open(&output, path.data, OUTPUT_REPLACE) &&
                    encode(&output.buffer, image) && output_close(&output);
    output_free(&output);
    buffer_free(&path);
    return ok;
}
