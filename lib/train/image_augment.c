#include "train/image_augment.h"

#include <math.h>

#define SHORT_SHARE 0.1    // of the images, which repeat a few rows as a short series does
#define IGNORED_SHARE 0.03 // of the anchors, which are drawn as locate --ignore draws them

// Spreads of the shift of a whole image and of one column. Neighbouring points differ by only a
// few dB, so they bear less than zones and floors do.
typedef struct {
    double image_db, column_db;
} Shifts;

static const Shifts point_shifts = {1, 1}, area_shifts = {3, 2};

Augmenter augmenter_new(const ImageSet *set, const size_t *usable, size_t count) {
    const Augmenter augmenter = {set, NEW(size_t, set->spot_count + 1), NEW(size_t, count),
                                 NEW(uint8_t, shape_size(set->shape))};
    for (size_t i = 0; i < count; i++) {
        augmenter.starts[set->examples[usable[i]].spot]++;
    }
    for (size_t spot = 1; spot <= set->spot_count; spot++) {
        augmenter.starts[spot] += augmenter.starts[spot - 1];
    }
    for (size_t i = 0; i < count; i++) {
        augmenter.members[--augmenter.starts[set->examples[usable[i]].spot]] = usable[i];
    }
    return augmenter;
}

static const uint8_t *any_image_of(const Augmenter *augmenter, size_t spot, Random *random) {
    const size_t start = augmenter->starts[spot], count = augmenter->starts[spot + 1] - start;
    return image_set_pixels(augmenter->set,
                            augmenter->members[start + random_below(random, count)]);
}

static void resample_column(Shape shape, const uint8_t *from, uint8_t *to, size_t rows, int shift,
                            Random *random) {
    const size_t width = shape.columns * shape.channels;
    for (size_t row = 0; row < rows; row++) {
        const int pixel = from[random_below(random, shape.rows) * width], moved = pixel + shift;
        to[row * width] = (uint8_t)(pixel == 0 ? 0 : moved < 1 ? 1 : moved > 255 ? 255 : moved);
    }
}

const uint8_t *augmenter_draw(Augmenter *augmenter, size_t image, Random *random) {
    const ImageSet *set = augmenter->set;
    const Shape shape = set->shape;
    const size_t width = shape.columns * shape.channels;
    const size_t rows =
        random_uniform(random) < SHORT_SHARE ? 1 + random_below(random, shape.rows) : shape.rows;
    const Shifts shifts = set->label == FIELD_POINT ? point_shifts : area_shifts;
    const double image_db = shifts.image_db * random_normal(random);
    for (size_t anchor = 0, at = 0; anchor < shape.columns; anchor++) {
        const bool is_ignored = random_uniform(random) < IGNORED_SHARE;
        for (size_t channel = 0; channel < shape.channels; channel++, at++) {
            const double db = image_db + shifts.column_db * random_normal(random);
            const uint8_t *source = any_image_of(augmenter, set->examples[image].spot, random);
            resample_column(shape, source + at, augmenter->pixels + at, rows,
                            (int)lrint(db * layout_pixels_per_db(&set->layout)), random);
            for (size_t row = 0; is_ignored && row < rows; row++) {
                augmenter->pixels[row * width + at] = layout_typical(&set->layout, at);
            }
        }
    }
    for (size_t row = rows; row < shape.rows; row++) {
        memcpy(augmenter->pixels + row * width, augmenter->pixels + (row - rows) * width, width);
    }
    return augmenter->pixels;
}

void augmenter_free(Augmenter *augmenter) {
    free(augmenter->starts);
    free(augmenter->members);
    free(augmenter->pixels);
}
