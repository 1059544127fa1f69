// A picture under construction. It is drawn on an endless sheet; figure_write() sets the title and
// legend above whatever is there and trims the sheet around it, so nothing is ever cut off.
#pragma once

#include "base/buffer.h"
#include "plot/paint.h"

typedef enum { FORMAT_PNG, FORMAT_SVG } Format;

typedef struct {
    Pen pen;
    char *text;
} Key;

typedef struct {
    cairo_t *cairo;
    double width; // to aim for
    const char *title;
    Buffer remarks; // each ends in NUL
    bool simulated;
    Key *keys;
    size_t key_count, key_capacity;
} Figure;

void figure_start(Figure *figure, double width);
void figure_free(Figure *figure);

PRINTF_LIKE(2) void figure_remark(Figure *figure, const char *format, ...); // under the title
PRINTF_LIKE(3) void figure_key(Figure *figure, Pen pen, const char *format, ...);

// `zoom` is a PNG's pixels per CSS pixel.
bool figure_write(Figure *figure, Format format, double zoom, Buffer *out);
