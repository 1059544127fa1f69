#include "plot/paint.h"

#include "base/buffer.h"

#include <math.h>

enum { SHOWN_BYTES = 400 };

Colour series_colour(size_t index) {
    static const Colour okabe_ito[] = {BLUE,     VERMILION, 0x009E73, 0xCC79A7,
                                       0xE69F00, 0x56B4E9,  INK};
    return okabe_ito[index % COUNT_OF(okabe_ito)];
}

Colour zone_colour(size_t index) {
    static const Colour tol_light[ZONE_COLOURS] = {0x77AADD, 0xEE8866, 0xEEDD88, 0x44BB99, 0xFFAABB,
                                                   0x99DDFF, 0xAAAA00, 0xDDDDDD, 0xBBCC33};
    return tol_light[index % ZONE_COLOURS];
}

Colour colour_mix(Colour from, Colour to, double share) {
    Colour mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const double level = (from >> shift & 0xFF) * (1 - share) + (to >> shift & 0xFF) * share;
        mixed |= (Colour)lround(level) << shift;
    }
    return mixed;
}

Colour ramp_colour(double share) {
    static const Colour stops[] = {0xFCF8CF, 0xC5E6B0, 0x72C7B5, 0x35A1C0, 0x2868AD, 0x26348B};
    const size_t last = COUNT_OF(stops) - 1;
    const double position = fmin(fmax(share, 0), 1) * (double)last;
    const size_t below = smaller((size_t)position, last - 1);
    return colour_mix(stops[below], stops[below + 1], position - (double)below);
}

void set_colour(cairo_t *cairo, Colour colour, double opacity) {
    cairo_set_source_rgba(cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xFF) / 255.0,
                          (colour & 0xFF) / 255.0, opacity);
}

// Valid UTF-8 that cairo rejects: U+FDD0 to U+FDEF, and the last two of each plane.
static bool is_noncharacter(const uint8_t *bytes, size_t size) {
    if (size == 3 && bytes[0] == 0xEF && bytes[1] == 0xB7) {
        return bytes[2] >= 0x90 && bytes[2] <= 0xAF;
    }
    return size >= 3 && (bytes[size - 3] & 0xF) == 0xF && bytes[size - 2] == 0xBF &&
           bytes[size - 1] >= 0xBE;
}

static char *drawable_copy(Text text) {
    const size_t size = smaller(text.size, SHOWN_BYTES);
    char *copy = text_copy((Text){text.data, size});
    text_make_printable(copy, size);
    for (size_t at = 0, step = 0; at < size; at += step) {
        step = text_character_size((Text){copy + at, size - at});
        if (is_noncharacter((const uint8_t *)copy + at, step)) {
            memset(copy + at, '?', step);
        }
    }
    return copy;
}

static double advance(cairo_t *cairo, const char *string) {
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, string, &extents);
    return extents.x_advance;
}

static size_t character_start(const char *string, size_t at) {
    while (((uint8_t)string[at] & 0xC0) == 0x80) {
        at--;
    }
    return at;
}

// Selects the font and returns the string to show. Names differ at either end, so both are kept.
static char *set_text(cairo_t *cairo, Text text, Lettering lettering) {
    cairo_select_font_face(cairo, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL,
                           lettering.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, lettering.size);
    char *whole = drawable_copy(text);
    const size_t size = strlen(whole);
    Buffer shown = {0};
    buffer_append(&shown, whole, size + 1);
    for (size_t kept = size / 2;
         kept > 0 && lettering.room > 0 && advance(cairo, shown.data) > lettering.room; kept--) {
        const char *tail = whole + character_start(whole, size - kept + 1);
        shown.size = 0;
        buffer_printf(&shown, "%.*s…%s%c", (int)character_start(whole, kept), whole, tail, '\0');
    }
    free(whole);
    return shown.data;
}

double text_width(cairo_t *cairo, Text text, Lettering lettering) {
    char *shown = set_text(cairo, text, lettering);
    const double width = advance(cairo, shown);
    free(shown);
    return width;
}

double paint_text(cairo_t *cairo, Point at, Text text, Lettering lettering) {
    char *shown = set_text(cairo, text, lettering);
    const double width = advance(cairo, shown);
    const Point start = {-lettering.align * width, 0.36 * lettering.size};
    cairo_save(cairo);
    cairo_translate(cairo, at.x, at.y);
    cairo_rotate(cairo, lettering.angle);
    if (lettering.halo) {
        cairo_move_to(cairo, start.x, start.y);
        cairo_text_path(cairo, shown);
        stroke_path(cairo, (Pen){.colour = PAPER, .width = 3});
    }
    cairo_move_to(cairo, start.x, start.y);
    set_colour(cairo, lettering.colour, 1);
    cairo_show_text(cairo, shown);
    cairo_new_path(cairo);
    cairo_restore(cairo);
    free(shown);
    return width;
}

void stroke_path(cairo_t *cairo, Pen pen) {
    static const struct {
        int count;
        double lengths[4];
    } dashes[] = {{0, {0}}, {2, {7, 4.5}}, {2, {0.5, 4}}, {4, {9, 4, 0.5, 4}}};
    const size_t dash = pen.dash % COUNT_OF(dashes);
    cairo_set_dash(cairo, dashes[dash].lengths, dashes[dash].count, 0);
    cairo_set_line_width(cairo, pen.width);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    set_colour(cairo, pen.colour, 1);
    cairo_stroke(cairo);
}

void paint_line(cairo_t *cairo, Point from, Point to, Pen pen) {
    cairo_move_to(cairo, from.x, from.y);
    cairo_line_to(cairo, to.x, to.y);
    stroke_path(cairo, pen);
}

void extend_path(cairo_t *cairo, Point to, bool *pen_down) {
    const bool finite = isfinite(to.x) && isfinite(to.y);
    if (finite) {
        (*pen_down ? cairo_line_to : cairo_move_to)(cairo, to.x, to.y);
    }
    *pen_down = finite;
}

void paint_box(cairo_t *cairo, Box box, Colour colour) {
    cairo_rectangle(cairo, box.left, box.top, box.width, box.height);
    set_colour(cairo, colour, 1);
    cairo_fill(cairo);
}

void paint_mark(cairo_t *cairo, Point at, Pen pen) {
    const double r = pen.radius;
    if (pen.mark == NO_MARK || !isfinite(at.x) || !isfinite(at.y)) {
        return;
    }
    if (pen.mark == CROSS) {
        const Pen line = {.colour = pen.colour, .width = 1.5};
        paint_line(cairo, (Point){at.x - r, at.y - r}, (Point){at.x + r, at.y + r}, line);
        paint_line(cairo, (Point){at.x - r, at.y + r}, (Point){at.x + r, at.y - r}, line);
        return;
    }
    if (pen.mark == TRIANGLE) {
        cairo_move_to(cairo, at.x, at.y - r);
        cairo_line_to(cairo, at.x + 0.9 * r, at.y + 0.6 * r);
        cairo_line_to(cairo, at.x - 0.9 * r, at.y + 0.6 * r);
    } else if (pen.mark == SQUARE) {
        cairo_rectangle(cairo, at.x - r, at.y - r, 2 * r, 2 * r);
    } else {
        cairo_arc(cairo, at.x, at.y, r, 0, 2 * M_PI);
    }
    cairo_close_path(cairo);
    const bool hollow = pen.mark == RING;
    set_colour(cairo, hollow ? PAPER : pen.colour, 1);
    cairo_fill_preserve(cairo);
    stroke_path(cairo, (Pen){.colour = hollow ? pen.colour : PAPER, .width = hollow ? 1.1 : 0.7});
}
