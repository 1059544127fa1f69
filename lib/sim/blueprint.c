#include "sim/blueprint.h"

#include <math.h>
#include <png.h>

enum { PIXELS_PER_METRE = 50, MARGIN = 25, SIDE_LIMIT = 16384, INK = 70, PAPER = 255 };

static const double WALL_THICKNESS = 0.12;
static const double DOOR_WIDTH = 0.9;

typedef struct {
    uint8_t *pixels;
    size_t size[AXIS_COUNT];
} Sheet;

static size_t pixel_of(double metres) {
    return (size_t)lround(MARGIN + metres * PIXELS_PER_METRE);
}

// Paints the stretch from..to of the wall that crosses `axis` at `position`.
static void paint(Sheet *sheet, Axis axis, double position, double from, double to, uint8_t shade) {
    const size_t stride[AXIS_COUNT] = {1, sheet->size[ALONG_X]};
    const double half = WALL_THICKNESS / 2;
    for (size_t i = pixel_of(position - half); i < pixel_of(position + half); i++) {
        for (size_t j = pixel_of(from - half); j < pixel_of(to + half); j++) {
            sheet->pixels[i * stride[axis] + j * stride[1 - axis]] = shade;
        }
    }
}

static void paint_walls(Sheet *sheet, const Building *building, Axis axis) {
    const Axis other = axis == ALONG_X ? ALONG_Y : ALONG_X;
    for (size_t i = 0; i <= building->cells[axis]; i++) {
        paint(sheet, axis, building->walls[axis][i], 0,
              building->walls[other][building->cells[other]], INK);
    }
    for (size_t i = 0; i < building->cells[ALONG_X] * building->cells[ALONG_Y]; i++) {
        const Room room = building_room(building, i);
        if (room.cell[axis] + 1 < building->cells[axis]) {
            const Spot door = building_door(building, room, axis);
            paint(sheet, axis, door.at[axis], door.at[other] - DOOR_WIDTH / 2,
                  door.at[other] + DOOR_WIDTH / 2, PAPER);
        }
    }
}

bool blueprint_write(const Building *building, Buffer *png) {
    Sheet sheet = {0};
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        sheet.size[axis] = pixel_of(building->walls[axis][building->cells[axis]]) + MARGIN;
        if (sheet.size[axis] > SIDE_LIMIT) {
            return fail("the plan would be over %d pixels across; give fewer --rooms", SIDE_LIMIT);
        }
    }
    const size_t area = sheet.size[ALONG_X] * sheet.size[ALONG_Y];
    sheet.pixels = memset(allocate(area, 1), PAPER, area);
    paint_walls(&sheet, building, ALONG_X);
    paint_walls(&sheet, building, ALONG_Y);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)sheet.size[ALONG_X],
                       .height = (png_uint_32)sheet.size[ALONG_Y],
                       .format = PNG_FORMAT_GRAY};
    const size_t room = PNG_IMAGE_PNG_SIZE_MAX(image);
    size_t size = room;
    const bool ok = png_image_write_to_memory(&image, buffer_extend(png, room), &size, 0,
                                              sheet.pixels, 0, NULL);
    png->size -= room - size;
    free(sheet.pixels);
    return ok || fail("cannot write the plan: %s", image.message);
}
