#include "steps/canvas.h"

#include "base/anchor.h"
#include "stream/pack.h"

#include <math.h>

bool image_layout_load(ImageLayout *layout, const Value *fitted) {
    layout->power_count = value_count(value_find(fitted, "powers"));
    if (layout->power_count > POWER_LIMIT) {
        return fail("an image has at most %d powers; train the model again", POWER_LIMIT);
    }
    if (!get_names(fitted, "anchors", &layout->anchors) ||
        !get_size(fitted, "readings", 1, IMAGE_ROW_LIMIT, &layout->rows) ||
        !get_doubles(fitted, "powers", layout->powers, layout->power_count) ||
        !get_doubles(fitted, "levels", layout->levels, layout->power_count) ||
        !get_number(fitted, "white", &layout->white_dbm) ||
        !get_number(fitted, "gap", &layout->gap)) {
        return false;
    }
    if (layout->anchors.count == 0 || layout->white_dbm < BLACK_DBM + 1) {
        return fail("the images have no anchors or no range of dBm; train the model again");
    }
    if (layout->rows * layout->anchors.count > IMAGE_SIZE_LIMIT) {
        return fail("an image of %zu readings by %zu anchors is over the limit of %d pixels; give "
                    "fewer --readings",
                    layout->rows, layout->anchors.count, IMAGE_SIZE_LIMIT);
    }
    return get_new_floats(fitted, "typical", &layout->typical, layout_row_size(layout));
}

void image_layout_pack(Buffer *out, const ImageLayout *layout) {
    Map map = map_begin(out);
    pack_names(map_key(&map, "anchors"), &layout->anchors);
    pack_size(map_key(&map, "readings"), layout->rows);
    pack_doubles(map_key(&map, "powers"), layout->powers, layout->power_count);
    pack_doubles(map_key(&map, "levels"), layout->levels, layout->power_count);
    pack_number(map_key(&map, "white"), layout->white_dbm);
    pack_number(map_key(&map, "gap"), layout->gap);
    pack_floats(map_key(&map, "typical"), layout->typical, layout_row_size(layout));
}

void image_layout_free(ImageLayout *layout) {
    names_free(&layout->anchors);
    free(layout->typical);
}

size_t layout_power_of(const ImageLayout *layout, const Labels *labels) {
    if (layout->power_count == 0 || !has_label(labels, FIELD_POWER)) {
        return layout->power_count > 1 ? NOT_FOUND : 0;
    }
    for (size_t power = 0; power < layout->power_count; power++) {
        if (layout->powers[power] == labels->power) {
            return power;
        }
    }
    return NOT_FOUND;
}

size_t layout_channel_of(const ImageLayout *layout, size_t power) {
    return power + 1 == layout_powers(layout) ? 0 : 2 - power;
}

uint8_t layout_pixel(const ImageLayout *layout, double dbm) {
    if (isnan(dbm)) {
        return 0;
    }
    // Black is kept for lost links, so the faintest reading still shows.
    return (uint8_t)lround(fmin(fmax((dbm - BLACK_DBM) * layout_pixels_per_db(layout), 1), 255));
}

uint8_t layout_typical(const ImageLayout *layout, size_t index) {
    return (uint8_t)lroundf(fminf(fmaxf(layout->typical[index], 0), 255));
}

static bool layout_fits(const ImageLayout *layout, const Image *image) {
    return image->rows == layout->rows && image->columns == layout->anchors.count &&
           image->channels == layout_channels(layout);
}

void canvas_init(Canvas *canvas, const ImageLayout *layout) {
    const size_t anchors = layout->anchors.count;
    *canvas = (Canvas){
        .layout = layout,
        .ignored = NEW(bool, anchors),
        .dbm = NEW(float, layout_powers(layout) * layout->rows * anchors),
        .pixels = NEW(uint8_t, layout->rows * layout_row_size(layout)),
        .means = NEW(Reading, anchors),
    };
}

void canvas_clear(Canvas *canvas) {
    memset(canvas->filled, 0, sizeof canvas->filled);
}

static float *row_of(const Canvas *canvas, size_t power, size_t row) {
    return canvas->dbm + (power * canvas->layout->rows + row) * canvas->layout->anchors.count;
}

void canvas_add(Canvas *canvas, size_t power, const Reading *readings, size_t count) {
    const Names *anchors = &canvas->layout->anchors;
    float *row = row_of(canvas, power, canvas->filled[power]++);
    for (size_t anchor = 0; anchor < anchors->count; anchor++) {
        row[anchor] = NAN;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t anchor = anchor_find(anchors, readings[i].anchor);
        if (anchor != NOT_FOUND && !canvas->ignored[anchor] && is_heard(readings[i].dbm)) {
            row[anchor] = (float)readings[i].dbm;
        }
    }
}

static size_t nearest_filled(const Canvas *canvas, size_t power) {
    static const size_t by_nearness[POWER_LIMIT][POWER_LIMIT] = {{0, 1, 2}, {1, 2, 0}, {2, 1, 0}};
    const size_t *order = by_nearness[power % POWER_LIMIT];
    return order[canvas->filled[order[0]] > 0 ? 0 : canvas->filled[order[1]] > 0 ? 1 : 2];
}

Image canvas_draw(Canvas *canvas) {
    const ImageLayout *layout = canvas->layout;
    const size_t channels = layout_channels(layout), anchors = layout->anchors.count;
    for (size_t power = 0; power < layout_powers(layout); power++) {
        const size_t source = nearest_filled(canvas, power);
        const double shift = layout->levels[power] - layout->levels[source];
        for (size_t row = 0; row < layout->rows; row++) {
            const float *dbm = row_of(canvas, source, row % canvas->filled[source]);
            uint8_t *pixels = canvas->pixels + row * anchors * channels;
            for (size_t anchor = 0; anchor < anchors; anchor++) {
                const size_t at = anchor * channels + layout_channel_of(layout, power);
                pixels[at] = canvas->ignored[anchor] ? layout_typical(layout, at)
                                                     : layout_pixel(layout, dbm[anchor] + shift);
            }
        }
    }
    return (Image){layout->rows, anchors, channels, canvas->pixels};
}

size_t canvas_average(Canvas *canvas) {
    const Names *anchors = &canvas->layout->anchors;
    size_t count = 0;
    for (size_t anchor = 0; anchor < anchors->count; anchor++) {
        double sum = 0, heard = 0;
        for (size_t power = 0; power < POWER_LIMIT; power++) {
            for (size_t row = 0; row < canvas->filled[power]; row++) {
                const float dbm = row_of(canvas, power, row)[anchor];
                sum += isnan(dbm) ? 0 : dbm;
                heard += !isnan(dbm);
            }
        }
        if (heard > 0) {
            canvas->means[count++] = (Reading){anchors->items[anchor], sum / heard};
        }
    }
    return count;
}

static bool add_kept_scan(Canvas *canvas, const Value *scan) {
    Labels labels = {0};
    if (value_find(scan, "power") != NULL) {
        label_set_number(&labels, FIELD_POWER, value_number(value_find(scan, "power")));
    }
    const size_t power = layout_power_of(canvas->layout, &labels);
    const Value *rssi = value_find(scan, "rssi");
    if (power == NOT_FOUND || canvas->filled[power] == canvas->layout->rows || rssi == NULL ||
        rssi->type != MSGPACK_OBJECT_MAP) {
        return false;
    }
    const msgpack_object_map *map = &rssi->via.map;
    Reading *readings = NEW(Reading, map->size);
    for (size_t i = 0; i < map->size; i++) {
        readings[i] = (Reading){value_text(&map->ptr[i].key), value_number(&map->ptr[i].val)};
    }
    canvas_add(canvas, power, readings, map->size);
    free(readings);
    return true;
}

bool canvas_reproduces(Canvas *canvas, const Record *image) {
    Document document = {0};
    bool same =
        layout_fits(canvas->layout, &image->image) && document_parse(&document, image->bytes);
    const Value *scans = same ? value_find(&document.root, "scans") : NULL;
    canvas_clear(canvas);
    for (size_t i = 0; same && i < value_count(scans); i++) {
        same = add_kept_scan(canvas, value_at(scans, i));
    }
    same = same && value_count(scans) > 0 &&
           memcmp(canvas_draw(canvas).pixels, image->image.pixels,
                  canvas->layout->rows * layout_row_size(canvas->layout)) == 0;
    document_free(&document);
    return same;
}

void canvas_free(Canvas *canvas) {
    free(canvas->ignored);
    free(canvas->dbm);
    free(canvas->pixels);
    free(canvas->means);
}
