// A contact sheet of RSSI images, a row for each zone.
#include "plot/pictures.h"
#include "stream/spool.h"

#include <stdio.h>

enum {
    ROW_LIMIT = 40,
    TILE = 60,
    TILE_PITCH = 66,
    ROW_PITCH = 82,
    TILE_PIXELS = 180,
    NAME_ROOM = 110
};

typedef struct {
    Spool images;
    Names groups;
    Field grouped_by; // LABEL_COUNT if the images have neither zone nor point
    Image shape;      // of the first
} Sheet;

static Text group_of(const Sheet *sheet, const Record *record) {
    return sheet->grouped_by == LABEL_COUNT ? text_of("images")
                                            : label_text(&record->labels, sheet->grouped_by);
}

static bool add_image(Stage *stage, const Record *record, void *context) {
    (void)stage;
    Sheet *sheet = context;
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN);
    }
    if (!record_has(record, FIELD_IMAGE)) {
        return fail("a scan has no image; put rssi2img before this stage");
    }
    if (sheet->images.count == 0) {
        sheet->shape = record->image;
        sheet->grouped_by = record_has(record, FIELD_ZONE)    ? FIELD_ZONE
                            : record_has(record, FIELD_POINT) ? FIELD_POINT
                                                              : LABEL_COUNT;
    }
    names_add(&sheet->groups, group_of(sheet, record));
    spool_add(&sheet->images, record);
    return true;
}

// Enlarged here, since an SVG viewer would blur the few pixels of an image into each other.
static void paint_tile(cairo_t *cairo, Point corner, const Image *image) {
    cairo_surface_t *tile =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, TILE_PIXELS, TILE_PIXELS);
    uint32_t *pixels = (void *)cairo_image_surface_get_data(tile);
    const size_t last = image->channels - 1;
    for (size_t i = 0; pixels != NULL && i < (size_t)TILE_PIXELS * TILE_PIXELS; i++) {
        const size_t row = i / TILE_PIXELS * image->rows / TILE_PIXELS;
        const size_t column = i % TILE_PIXELS * image->columns / TILE_PIXELS;
        const uint8_t *pixel = image->pixels + (row * image->columns + column) * image->channels;
        pixels[i] = (uint32_t)(pixel[0] << 16 | pixel[(last + 1) / 2] << 8 | pixel[last]);
    }
    cairo_surface_mark_dirty(tile);
    cairo_save(cairo);
    cairo_translate(cairo, corner.x, corner.y);
    cairo_scale(cairo, (double)TILE / TILE_PIXELS, (double)TILE / TILE_PIXELS);
    cairo_set_source_surface(cairo, tile, 0, 0);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_destroy(tile);
}

typedef struct {
    size_t total, seen, drawn;
} Row;

static void paint_rows(Figure *figure, Sheet *sheet, Row *rows) {
    const size_t columns = (size_t)(figure->width - NAME_ROOM) / TILE_PITCH;
    const Record *record = NULL;
    while (spool_next(&sheet->images, &record)) {
        const size_t group = names_find(&sheet->groups, group_of(sheet, record));
        Row *row = &rows[group];
        if (group >= ROW_LIMIT ||
            row->seen++ * smaller(columns, row->total) < row->drawn * row->total) {
            continue;
        }
        const Point corner = {(double)(row->drawn++ * TILE_PITCH), (double)(group * ROW_PITCH)};
        paint_tile(figure->cairo, corner, &record->image);
        if (sheet->grouped_by == FIELD_ZONE) {
            paint_text(figure->cairo, (Point){corner.x + TILE / 2.0, corner.y + TILE + 8},
                       record->labels.point,
                       (Lettering){.size = 9.5, .colour = SOFT_INK, .align = 0.5, .room = TILE});
        }
    }
}

static void label_rows(Figure *figure, const Sheet *sheet, const Row *rows) {
    for (size_t i = 0; i < smaller(sheet->groups.count, ROW_LIMIT); i++) {
        const double middle = (double)(i * ROW_PITCH) + TILE / 2.0;
        char count[64];
        snprintf(count, sizeof count, "%zu of %zu", rows[i].drawn, rows[i].total);
        paint_text(
            figure->cairo, (Point){-10, middle - 8}, sheet->groups.items[i],
            (Lettering){.size = 12, .colour = INK, .align = 1, .room = NAME_ROOM, .bold = true});
        paint_text(figure->cairo, (Point){-10, middle + 9}, text_of(count),
                   (Lettering){.size = 10.5, .colour = SOFT_INK, .align = 1});
    }
}

static void paint_sheet(Figure *figure, Sheet *sheet) {
    free(names_sort_naturally(&sheet->groups));
    Row *rows = NEW(Row, sheet->groups.count);
    const Record *record = NULL;
    while (spool_next(&sheet->images, &record)) {
        rows[names_find(&sheet->groups, group_of(sheet, record))].total++;
    }
    paint_rows(figure, sheet, rows);
    label_rows(figure, sheet, rows);
    free(rows);
    figure_remark(figure, "%zu readings down, %zu anchors across", sheet->shape.rows,
                  sheet->shape.columns);
    figure_remark(figure, "strong is bright");
    if (sheet->shape.channels > 1) {
        figure_remark(figure, "red is the highest power, blue the lowest");
    }
    if (sheet->groups.count > ROW_LIMIT) {
        figure_remark(figure, "the first %d of %zu rows", ROW_LIMIT, sheet->groups.count);
    }
}

bool draw_images(Figure *figure, const Request *request) {
    Sheet sheet = {0};
    Stage *stage = request->stage;
    const bool ok = stage_open_input(stage) && stage_each(stage, add_image, &sheet) &&
                    (sheet.images.count > 0 || fail("no images; give it the output of rssi2img"));
    if (ok) {
        figure->simulated = is_simulated(&stage->reader.head);
        paint_sheet(figure, &sheet);
    }
    spool_free(&sheet.images);
    names_free(&sheet.groups);
    return ok;
}
