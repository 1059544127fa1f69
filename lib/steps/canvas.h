// Draws scans as one image: a row for each reading, a column for each anchor, a colour for each
// power.
#pragma once

#include "stream/record.h"
#include "stream/value.h"

enum { POWER_LIMIT = 3, IMAGE_ROW_LIMIT = 1024, IMAGE_SIZE_LIMIT = 4 << 20, BLACK_DBM = -110 };

// What rssi2img fits. Powers are numbered from the lowest.
typedef struct {
    Names anchors;
    size_t rows;
    size_t power_count; // 0 if the survey named none: one grey channel takes every scan
    double powers[POWER_LIMIT];
    double levels[POWER_LIMIT]; // the survey's mean dBm at each power
    double white_dbm;
    double gap;     // seconds of silence that end a run of unlabelled scans
    float *typical; // the survey's mean row of pixels
} ImageLayout;

bool image_layout_load(ImageLayout *layout, const Value *fitted);
void image_layout_pack(Buffer *out, const ImageLayout *layout);
void image_layout_free(ImageLayout *layout);

static inline size_t layout_powers(const ImageLayout *layout) {
    return layout->power_count > 1 ? layout->power_count : 1;
}

static inline size_t layout_channels(const ImageLayout *layout) {
    return layout->power_count > 1 ? 3 : 1;
}

static inline size_t layout_row_size(const ImageLayout *layout) {
    return layout->anchors.count * layout_channels(layout);
}

static inline double layout_pixels_per_db(const ImageLayout *layout) {
    return 255 / (layout->white_dbm - BLACK_DBM);
}

size_t layout_power_of(const ImageLayout *layout, const Labels *labels); // or NOT_FOUND
size_t layout_channel_of(const ImageLayout *layout, size_t power);
uint8_t layout_pixel(const ImageLayout *layout, double dbm);
uint8_t layout_typical(const ImageLayout *layout, size_t index);

typedef struct {
    const ImageLayout *layout;
    bool *ignored; // for each anchor
    size_t filled[POWER_LIMIT];
    float *dbm; // powers x rows x anchors; NaN where unheard
    uint8_t *pixels;
    Reading *means;
} Canvas;

void canvas_init(Canvas *canvas, const ImageLayout *layout);
void canvas_clear(Canvas *canvas);
void canvas_add(Canvas *canvas, size_t power, const Reading *readings, size_t count);

// Needs one scan at least. A power that has too few repeats them; one that has none borrows those
// of the nearest power, shifted by the difference in level.
Image canvas_draw(Canvas *canvas);

// Fills `means` with the mean of each anchor that was heard, and returns their number.
size_t canvas_average(Canvas *canvas);

// Whether drawing the `scans` that an image record keeps gives that image.
bool canvas_reproduces(Canvas *canvas, const Record *image);
void canvas_free(Canvas *canvas);
