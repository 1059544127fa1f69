#include "steps/windowing.h"

#include "base/failure.h"
#include "stream/pack.h"

#include <math.h>

const char *const grouping_names[] = {"auto", "window", "round", NULL};
const Windowing default_windowing = {.by = BY_AUTO, .window = 1, .hold = NAN};

void windowing_pack(Buffer *fitted, const Windowing *settings) {
    Map map = map_begin(fitted);
    pack_string(map_key(&map, "by"), grouping_names[settings->by]);
    pack_number(map_key(&map, "window"), settings->window);
    if (!isnan(settings->hold)) {
        pack_number(map_key(&map, "hold"), settings->hold);
    }
}

bool windowing_load(Windowing *settings, const Value *fitted) {
    Text by;
    *settings = default_windowing;
    if (!get_text(fitted, "by", &by) || !get_number(fitted, "window", &settings->window) ||
        (value_find(fitted, "hold") != NULL && !get_number(fitted, "hold", &settings->hold))) {
        return fail_at("the saved step of rssi-scan");
    }
    while (grouping_names[settings->by] != NULL && !text_is(by, grouping_names[settings->by])) {
        settings->by++;
    }
    return (grouping_names[settings->by] != NULL && settings->window >= SHORTEST_WINDOW &&
            settings->window <= LONGEST_WINDOW && !(settings->hold < 0)) ||
           fail("the saved step of rssi-scan has settings out of range; make the file again");
}
