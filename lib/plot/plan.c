#include "plot/plan.h"

#include <math.h>
#include <png.h>

enum { SIDE_LIMIT = 16384, AREA_LIMIT = 100000000 };

typedef struct {
    Point place, pixel;
} Match;

static bool parse_match(const char *word, Match *match) {
    double *const numbers[] = {&match->place.x, &match->place.y, &match->pixel.x, &match->pixel.y};
    const char *at = word;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end = NULL;
        *numbers[i] = strtod(at, &end);
        if (end == at || *end != ",=,"[i] || !isfinite(*numbers[i])) {
            return fail("--match is X,Y=COLUMN,ROW, not '%s'", word);
        }
        at = end + 1;
    }
    return true;
}

// Least squares about the means, which keeps map coordinates in the millions exact.
static bool fit_affine(const Match *matches, size_t count, cairo_matrix_t *fit) {
    Match mean = {0};
    for (size_t i = 0; i < count; i++) {
        mean.place.x += matches[i].place.x / (double)count;
        mean.place.y += matches[i].place.y / (double)count;
        mean.pixel.x += matches[i].pixel.x / (double)count;
        mean.pixel.y += matches[i].pixel.y / (double)count;
    }
    cairo_matrix_t spread = {0};
    cairo_matrix_t cross = {0};
    for (size_t i = 0; i < count; i++) {
        const Point p = {matches[i].place.x - mean.place.x, matches[i].place.y - mean.place.y};
        const Point q = {matches[i].pixel.x - mean.pixel.x, matches[i].pixel.y - mean.pixel.y};
        spread.xx += p.x * p.x;
        spread.xy = spread.yx += p.x * p.y;
        spread.yy += p.y * p.y;
        cross.xx += q.x * p.x;
        cross.xy += q.x * p.y;
        cross.yx += q.y * p.x;
        cross.yy += q.y * p.y;
    }
    const double trace = spread.xx + spread.yy;
    if (spread.xx * spread.yy - spread.xy * spread.yx < 1e-5 * trace * trace ||
        cairo_matrix_invert(&spread) != CAIRO_STATUS_SUCCESS) {
        return false;
    }
    cairo_matrix_multiply(fit, &spread, &cross);
    const Point moved = transformed(fit, mean.place);
    fit->x0 = mean.pixel.x - moved.x;
    fit->y0 = mean.pixel.y - moved.y;
    return true;
}

// A slip in one number shows as a miss if there are four matches, and as a distortion with three.
static bool check_fit(const cairo_matrix_t *fit, const Match *matches, size_t count) {
    double span = 0;
    double miss = 0;
    for (size_t i = 0; i < count; i++) {
        const Point pixel = matches[i].pixel;
        const Point fitted = transformed(fit, matches[i].place);
        span = fmax(span, hypot(pixel.x - matches->pixel.x, pixel.y - matches->pixel.y));
        miss = fmax(miss, hypot(pixel.x - fitted.x, pixel.y - fitted.y));
    }
    if (miss > 2 + 0.02 * span) {
        return fail("the matches disagree by %.0f pixels; check each --match", miss);
    }
    const double turning = hypot(fit->xx + fit->yy, fit->yx - fit->xy);
    const double mirroring = hypot(fit->xx - fit->yy, fit->yx + fit->xy);
    const double stretch = (turning + mirroring) / fabs(turning - mirroring);
    if (stretch > 1.2 && count == 3) {
        return fail("the matches stretch the plan %.1f to 1; check them, or confirm with a fourth",
                    stretch);
    }
    return true;
}

bool plan_place(Plan *plan, const Words *matches) {
    cairo_matrix_init_identity(&plan->to_pixels);
    plan->from_pixels = plan->to_pixels;
    if (matches->count == 1 && strcmp(matches->items[0], "pixels") == 0) {
        return true;
    }
    if (matches->count < 3) {
        return fail("it takes three points to place a plan that may be flipped; give --match "
                    "X,Y=COLUMN,ROW for each, or --match pixels if x and y are its pixels");
    }
    Match *parsed = NEW(Match, matches->count);
    bool ok = true;
    for (size_t i = 0; ok && i < matches->count; i++) {
        ok = parse_match(matches->items[i], &parsed[i]);
    }
    if (ok) {
        const bool fitted = fit_affine(parsed, matches->count, &plan->to_pixels);
        plan->from_pixels = plan->to_pixels;
        ok = fitted && cairo_matrix_invert(&plan->from_pixels) == CAIRO_STATUS_SUCCESS
                 ? check_fit(&plan->to_pixels, parsed, matches->count)
                 : fail("the matches lie on one line; choose three corners");
    }
    free(parsed);
    return ok;
}

// Lines stay strong while furniture and fills turn faint, so that the data's colours keep their
// meaning. A plan drawn light on dark is inverted.
static void turn_to_ink(Plan *plan, const uint8_t *greys, size_t width, size_t height) {
    size_t dark = 0;
    for (size_t i = 0; i < width * height; i++) {
        dark += greys[i] < 100;
    }
    uint32_t inks[256];
    for (size_t grey = 0; grey < COUNT_OF(inks); grey++) {
        const double darkness = (double)(2 * dark > width * height ? grey : 255 - grey) / 255;
        inks[grey] = (uint32_t)lround(255 * (0.15 * darkness + 0.65 * pow(darkness, 4))) << 24;
    }
    plan->ink = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)width, (int)height);
    uint32_t *pixels = (void *)cairo_image_surface_get_data(plan->ink); // its rows have no padding
    for (size_t i = 0; pixels != NULL && i < width * height; i++) {
        pixels[i] = inks[greys[i]];
    }
    cairo_surface_mark_dirty(plan->ink);
    plan->width = (double)width;
    plan->height = (double)height;
}

bool plan_read(Plan *plan, const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    bool ok = png_image_begin_read_from_file(&image, path);
    const size_t area = (size_t)image.width * image.height;
    if (ok && (larger(image.width, image.height) > SIDE_LIMIT || area > AREA_LIMIT)) {
        png_image_free(&image);
        return fail("%s: over %d pixels a side or %d million in all; scale the plan down", path,
                    SIDE_LIMIT, AREA_LIMIT / 1000000);
    }
    if (ok) {
        uint8_t *greys = allocate(area, 1);
        image.format = PNG_FORMAT_GRAY;
        ok = png_image_finish_read(&image, &(png_color){255, 255, 255}, greys, 0, NULL);
        if (ok) {
            turn_to_ink(plan, greys, image.width, image.height);
        }
        free(greys);
    }
    return ok || fail("%s: %s; the plan must be a PNG file", path, image.message);
}

void plan_free(Plan *plan) {
    cairo_surface_destroy(plan->ink);
}
