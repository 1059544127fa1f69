#include "model/image_doubt.h"

#include <math.h>

double doubt_sharpness(const ImageDoubt *doubt, double novelty) {
    return doubt->sharpness * pow(fmax(novelty / doubt->familiar, 1), -doubt->fading);
}

double doubt_radius(const ImageDoubt *doubt, double novelty, double radius_over_spots) {
    return hypot(radius_over_spots, doubt->slack * novelty);
}

bool doubt_is_strange(const ImageDoubt *doubt, double novelty, const uint8_t *pixels, Shape shape) {
    const size_t width = shape.columns * shape.channels;
    size_t period = 1;
    while (memcmp(pixels, pixels + period * width, (shape.rows - period) * width) != 0) {
        period++;
    }
    const double noise = doubt->row_noise * (1 / (double)period - 1 / (double)shape.rows);
    return novelty * novelty > doubt->strange * doubt->strange + 2 * noise;
}

void doubt_pack(Map *map, const ImageDoubt *doubt) {
    pack_double(map_key(map, "familiar"), doubt->familiar);
    pack_double(map_key(map, "sharpness"), doubt->sharpness);
    pack_double(map_key(map, "fading"), doubt->fading);
    pack_double(map_key(map, "slack"), doubt->slack);
    pack_double(map_key(map, "strange"), doubt->strange);
    pack_double(map_key(map, "row_noise"), doubt->row_noise);
}

static bool get_within(const Value *map, const char *key, double lowest, double *number) {
    return get_number(map, key, number) &&
           ((*number >= lowest && *number < 1e18) || fail("'%s' is out of range", key));
}

bool doubt_load(ImageDoubt *doubt, const Value *map) {
    return get_within(map, "familiar", 1e-9, &doubt->familiar) &&
           get_within(map, "sharpness", 0, &doubt->sharpness) &&
           get_within(map, "fading", 0, &doubt->fading) &&
           get_within(map, "slack", 0, &doubt->slack) &&
           get_within(map, "strange", 0, &doubt->strange) &&
           get_within(map, "row_noise", 0, &doubt->row_noise);
}
