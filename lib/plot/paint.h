// Colours, text and marks on a cairo context. Lengths are CSS pixels.
#pragma once

#include "base/text.h"

#include <cairo.h>

typedef uint32_t Colour; // 0xRRGGBB

enum {
    INK = 0x1F2328,
    SOFT_INK = 0x59636E,
    RULE = 0x9AA3AD,
    FAINT = 0xE4E7EB,
    PAPER = 0xFFFFFF,
    BLUE = 0x0072B2,
    VERMILION = 0xD55E00,
    ZONE_COLOURS = 9,
};

// All stay distinct under the common kinds of colour blindness. The first two repeat in the end.
Colour series_colour(size_t index);
Colour zone_colour(size_t index);
Colour ramp_colour(double share); // from pale at 0 to dark at 1
Colour colour_mix(Colour from, Colour to, double share);

typedef struct {
    double x, y;
} Point;

typedef struct {
    double left, top, width, height;
} Box;

typedef struct {
    double size;
    Colour colour;
    double align; // 0 starts at the point, 0.5 is centred on it, 1 ends there
    double angle;
    double room; // if set, longer text loses its middle
    bool bold, halo;
} Lettering;

typedef enum { NO_MARK, DOT, RING, CROSS, TRIANGLE, SQUARE } Mark;

typedef struct {
    Colour colour;
    double width; // of a line; 0 for none
    size_t dash;  // 0 is solid
    Mark mark;
    double radius;
} Pen;

void set_colour(cairo_t *cairo, Colour colour, double opacity);

// The text is centred vertically on the point. Both return its width.
double paint_text(cairo_t *cairo, Point at, Text text, Lettering lettering);
double text_width(cairo_t *cairo, Text text, Lettering lettering);

void paint_mark(cairo_t *cairo, Point at, Pen pen);
void paint_box(cairo_t *cairo, Box box, Colour colour);
void paint_line(cairo_t *cairo, Point from, Point to, Pen pen);
void stroke_path(cairo_t *cairo, Pen pen);

// Starts a new stroke if `pen_down` is false, and lifts the pen at a point that is not finite.
void extend_path(cairo_t *cairo, Point to, bool *pen_down);
