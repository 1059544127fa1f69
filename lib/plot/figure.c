#include "plot/figure.h"

#include <cairo-svg.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MARGIN = 14, LINE = 20, KEY_GAP = 18, NARROWEST_HEADER = 340 };

static const Lettering TITLE = {.size = 15, .colour = INK, .bold = true};
static const Lettering REMARK = {.size = 11.5, .colour = SOFT_INK};
static const Lettering KEY = {.size = 12, .colour = INK, .room = NARROWEST_HEADER - 30};

#ifdef __SANITIZE_ADDRESS__
// fontconfig reaches its caches through offsets, which the leak checker cannot follow.
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig";
}
const char *__lsan_default_options(void);
const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
#endif

void figure_start(Figure *figure, double width) {
    cairo_surface_t *sheet = cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, NULL);
    *figure = (Figure){.cairo = cairo_create(sheet), .width = width};
    cairo_surface_destroy(sheet);
    cairo_font_options_t *font = cairo_font_options_create(); // the same at any zoom
    cairo_font_options_set_hint_metrics(font, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(font, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(font, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(figure->cairo, font);
    cairo_font_options_destroy(font);
}

void figure_free(Figure *figure) {
    for (size_t i = 0; i < figure->key_count; i++) {
        free(figure->keys[i].text);
    }
    free(figure->keys);
    buffer_free(&figure->remarks);
    cairo_destroy(figure->cairo);
}

void figure_remark(Figure *figure, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    buffer_append(&figure->remarks, text, strlen(text) + 1);
}

void figure_key(Figure *figure, Pen pen, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    RESERVE(figure->keys, figure->key_capacity, figure->key_count + 1);
    figure->keys[figure->key_count++] = (Key){pen, text_copy(text_of(text))};
}

static Box ink_of(cairo_t *cairo) {
    Box box;
    cairo_recording_surface_ink_extents(cairo_get_target(cairo), &box.left, &box.top, &box.width,
                                        &box.height);
    return box;
}

// Sets items from left to right within `column`, which grows downwards.
typedef struct {
    Box column;
    double used;
} Flow;

static Point flow_place(Flow *flow, double width, double gap) {
    if (flow->used == 0 || flow->used + gap + width > flow->column.width) {
        flow->column.height += LINE;
        flow->used = gap = 0;
    }
    flow->used += gap + width;
    return (Point){flow->column.left + flow->used - width,
                   flow->column.top + flow->column.height - LINE / 2.0};
}

static void paint_remarks(const Figure *figure, cairo_t *cairo, Flow *flow) {
    const Buffer *remarks = &figure->remarks;
    for (size_t at = 0; at < remarks->size; at += strlen(remarks->data + at) + 1) {
        const Text remark = text_of(remarks->data + at);
        const Point start = flow_place(flow, text_width(cairo, remark, REMARK), 14);
        if (start.x > flow->column.left) {
            paint_text(cairo, (Point){start.x - 9, start.y}, text_of("·"), REMARK);
        }
        paint_text(cairo, start, remark, REMARK);
    }
}

static void paint_keys(const Figure *figure, cairo_t *cairo, Flow *flow) {
    for (size_t i = 0; i < figure->key_count; i++) {
        const Pen pen = figure->keys[i].pen;
        const Text text = text_of(figure->keys[i].text);
        const double sample = pen.width > 0 ? 26 : fmax(12, 2 * pen.radius);
        const Point at = flow_place(flow, sample + 6 + text_width(cairo, text, KEY), KEY_GAP);
        if (pen.width > 0) {
            paint_line(cairo, (Point){at.x + 1, at.y}, (Point){at.x + sample, at.y}, pen);
        }
        paint_mark(cairo, (Point){at.x + sample / 2, at.y}, pen);
        paint_text(cairo, (Point){at.x + sample + 6, at.y}, text, KEY);
    }
}

// Returns the height.
static double paint_header(const Figure *figure, cairo_t *cairo, Box column) {
    Flow flow = {.column = column};
    Lettering title = TITLE;
    title.room = fmax(column.width, figure->width);
    paint_text(cairo, flow_place(&flow, 0, 0), text_of(figure->title), title);
    paint_remarks(figure, cairo, &flow);
    flow.used = 0;
    flow.column.height += figure->key_count > 0 ? 4 : 0;
    paint_keys(figure, cairo, &flow);
    return flow.column.height + 10;
}

static void add_header(Figure *figure) {
    if (figure->simulated) {
        figure_remark(figure, "simulated data");
    }
    const Box body = ink_of(figure->cairo);
    Box column = {body.left, 0, fmax(body.width, NARROWEST_HEADER), 0};
    Figure rehearsal;
    figure_start(&rehearsal, figure->width);
    column.top = body.top - paint_header(figure, rehearsal.cairo, column);
    figure_free(&rehearsal);
    paint_header(figure, figure->cairo, column);
}

static cairo_status_t append(void *buffer, const unsigned char *data, unsigned int size) {
    buffer_append(buffer, data, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t print_onto(cairo_surface_t *page, const Figure *figure, Box ink,
                                 double zoom) {
    cairo_t *cairo = cairo_create(page);
    set_colour(cairo, PAPER, 1);
    cairo_paint(cairo);
    cairo_scale(cairo, zoom, zoom);
    cairo_set_source_surface(cairo, cairo_get_target(figure->cairo), MARGIN - ink.left,
                             MARGIN - ink.top);
    cairo_paint(cairo);
    const cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    return status != CAIRO_STATUS_SUCCESS ? status : cairo_status(figure->cairo);
}

bool figure_write(Figure *figure, Format format, double zoom, Buffer *out) {
    add_header(figure);
    const Box ink = ink_of(figure->cairo);
    const double width = ink.width + 2 * MARGIN;
    const double height = ink.height + 2 * MARGIN;
    cairo_surface_t *page = NULL;
    if (format == FORMAT_SVG) {
        page = cairo_svg_surface_create_for_stream(append, out, width, height);
        cairo_svg_surface_set_document_unit(page, CAIRO_SVG_UNIT_PX);
    } else {
        page = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(width * zoom),
                                          (int)ceil(height * zoom));
    }
    cairo_status_t status = print_onto(page, figure, ink, format == FORMAT_SVG ? 1 : zoom);
    if (status == CAIRO_STATUS_SUCCESS && format == FORMAT_PNG) {
        status = cairo_surface_write_to_png_stream(page, append, out);
    }
    cairo_surface_finish(page);
    status = status != CAIRO_STATUS_SUCCESS ? status : cairo_surface_status(page);
    cairo_surface_destroy(page);
    return status == CAIRO_STATUS_SUCCESS ||
           fail("cannot draw the picture: %s", cairo_status_to_string(status));
}
