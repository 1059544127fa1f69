// A survey's labelled images, sorted into classes and spots.
#pragma once

#include "model/image_classes.h"
#include "model/zone_map.h"
#include "steps/canvas.h"

typedef struct {
    Labels labels;
    size_t class, output;
    size_t spot; // its survey point within its class; an image that is at none has its own
    bool has_signal;
} Example;

// Set the label and zero the rest.
typedef struct {
    Field label; // FIELD_ZONE, FIELD_POINT or FIELD_FLOOR
    Shape shape;
    Example *examples;
    size_t count, capacity, unlabelled;
    Buffer pixels;
    Names texts;
    ZoneTally zones;

    ImageLayout layout;
    Canvas canvas;
    bool is_custom; // rssi2img, run on the images' own scans, does not give these images
    bool has_readings;

    Classes classes; // the rest is set by image_set_close()
    size_t spot_count;
    float *signatures;
    Labels centroid;
} ImageSet;

bool image_set_open(ImageSet *set, const Head *head);
bool image_set_add(ImageSet *set, const Record *scan);

// With `by_spot`, a survey of few enough points gets an output for each, not just for each class.
bool image_set_close(ImageSet *set, bool by_spot);

static inline const uint8_t *image_set_pixels(const ImageSet *set, size_t index) {
    return (const uint8_t *)set->pixels.data + index * shape_size(set->shape);
}

// The spots as the images that are not held out show them. `held` may be NULL.
Spots image_set_spots(const ImageSet *set, const bool *held);
void image_set_free(ImageSet *set);
