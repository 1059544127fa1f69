#include "select/hold_out.h"

#include "base/names.h"
#include "math/random.h"
#include "select/cells.h"
#include "steps/survey_point.h"

enum { FEWEST_AUTO_CELLS = 5, PURPOSE = 0x401D };

const char *const hold_out_names[] = {"cell", "series", "time", "device", "group", "auto", NULL};

typedef struct {
    const Labels *labels;
    size_t count;
    size_t *units; // of each record, or NOT_FOUND for one that can only be trained on
    size_t unit_count;
    Random random;
} Split;

// Numbers the distinct values of `fields` among records that have one of `needed`, if any is.
static size_t number_units(const Split *split, FieldSet fields, FieldSet needed, size_t *units) {
    Names keys = {0};
    Buffer key = {0};
    for (size_t i = 0; i < split->count; i++) {
        units[i] = needed != 0 && !(split->labels[i].has & needed)
                       ? NOT_FOUND
                       : names_add(&keys, labels_key(&key, &split->labels[i], fields));
    }
    const size_t count = keys.count;
    buffer_free(&key);
    names_free(&keys);
    return count;
}

static size_t rounded_share(double share, size_t count) {
    return smaller(larger((size_t)(share * (double)count + 0.5), 1), count - 1);
}

// Counts the units of each room, a unit lying in the room of its first record.
static size_t *count_rooms(const Split *split, size_t *room_of_unit) {
    size_t *rooms = NEW(size_t, split->count);
    size_t *sizes = NEW(size_t, number_units(split, BIT(FIELD_ZONE), 0, rooms));
    for (size_t i = split->count; i-- > 0;) {
        if (split->units[i] != NOT_FOUND) {
            room_of_unit[split->units[i]] = rooms[i];
        }
    }
    for (size_t unit = 0; unit < split->unit_count; unit++) {
        sizes[room_of_unit[unit]]++;
    }
    free(rooms);
    return sizes;
}

static void hold_units(HoldOut *hold_out, Split *split, bool *held) {
    const size_t count = split->unit_count, wanted = rounded_share(hold_out->share, count);
    size_t *order = NEW(size_t, count), *room_of = NEW(size_t, count);
    size_t *left_in_room = count_rooms(split, room_of);
    bool *chosen = NEW(bool, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
    }
    random_shuffle(&split->random, order, count);
    // A room that is held out whole cannot be learned, so its last place is taken last of all.
    const bool spares_rooms = hold_out->kind == HOLD_OUT_CELL || hold_out->kind == HOLD_OUT_GROUP;
    for (int pass = spares_rooms ? 0 : 1; pass < 2 && hold_out->held_unit_count == 0; pass++) {
        for (size_t i = 0; i < count && hold_out->held_unit_count < wanted; i++) {
            if (pass == 1 || left_in_room[room_of[order[i]]] > 1) {
                left_in_room[room_of[order[i]]]--;
                chosen[order[i]] = true;
                hold_out->held_unit_count++;
            }
        }
    }
    for (size_t i = 0; i < split->count; i++) {
        held[i] = split->units[i] != NOT_FOUND && chosen[split->units[i]];
    }
    hold_out->unit_count = count;
    free(order);
    free(room_of);
    free(left_in_room);
    free(chosen);
}

typedef struct {
    size_t recording, index;
    double t;
} Timed;

static int by_recording_and_time(const void *first, const void *second) {
    const Timed *a = first, *b = second;
    return a->recording != b->recording
               ? (a->recording > b->recording) - (a->recording < b->recording)
               : (a->t > b->t) - (a->t < b->t);
}

// Records of one moment stay together.
static size_t hold_stretch(double share, Split *split, const Timed *timed, size_t count,
                           bool *held) {
    size_t moments = 1, held_count = 0;
    for (size_t i = 1; i < count; i++) {
        moments += timed[i].t != timed[i - 1].t;
    }
    const size_t length = rounded_share(share, moments);
    const size_t start = random_below(&split->random, moments - length + 1);
    for (size_t i = 0, moment = 0; i < count; i++) {
        moment += i > 0 && timed[i].t != timed[i - 1].t;
        held[timed[i].index] = moment >= start && moment < start + length;
        held_count += held[timed[i].index];
    }
    return held_count;
}

static bool hold_stretches(HoldOut *hold_out, Split *split, FieldSet places, bool *held) {
    number_units(split, places, 0, split->units);
    bool all_timed = true;
    for (size_t i = 0; i < split->count; i++) {
        all_timed &= has_label(&split->labels[i], FIELD_T);
    }
    Timed *timed = NEW(Timed, split->count);
    for (size_t i = 0; i < split->count; i++) {
        timed[i] = (Timed){split->units[i], i, all_timed ? split->labels[i].t : (double)i};
    }
    qsort(timed, split->count, sizeof *timed, by_recording_and_time);
    for (size_t start = 0, end = 0; start < split->count; start = end) {
        while (end < split->count && timed[end].recording == timed[start].recording) {
            end++;
        }
        hold_out->held_unit_count +=
            hold_stretch(hold_out->share, split, timed + start, end - start, held);
    }
    free(timed);
    hold_out->unit_count = split->count;
    return hold_out->held_unit_count > 0 ||
           fail("each recording is a single moment, so no stretch can be held out; record longer");
}

static void find_units(Split *split, HoldOutKind kind, FieldSet present) {
    const FieldSet series = BIT(FIELD_SERIES), point = BIT(FIELD_POINT), device = BIT(FIELD_DEVICE);
    // Without coordinates or points, the room is the place.
    const FieldSet place = present & (BIT(FIELD_X) | point) ? POINT_FIELDS : PLACE_FIELDS;
    if (kind == HOLD_OUT_CELL) {
        split->unit_count = present & BIT(FIELD_X)
                                ? cells_assign(split->labels, split->count, split->units)
                                : number_units(split, POINT_FIELDS, point, split->units);
    } else if (kind == HOLD_OUT_GROUP) {
        split->unit_count = number_units(split, place | series, place | series, split->units);
    } else {
        const FieldSet field = kind == HOLD_OUT_SERIES ? series : device;
        split->unit_count = number_units(split, field, field, split->units);
    }
}

static HoldOutKind automatic_kind(Split *split, FieldSet present) {
    if (present & BIT(FIELD_X)) {
        find_units(split, HOLD_OUT_CELL, present);
        if (split->unit_count >= FEWEST_AUTO_CELLS) {
            return HOLD_OUT_CELL;
        }
    }
    // Series serve only if each place has several; a room redone as series 2 must not vanish.
    const size_t series = number_units(split, BIT(FIELD_SERIES), 0, split->units);
    const size_t places = number_units(split, PLACE_FIELDS, 0, split->units);
    const size_t both = number_units(split, PLACE_FIELDS | BIT(FIELD_SERIES), 0, split->units);
    return series > 1 && both == series * places ? HOLD_OUT_SERIES : HOLD_OUT_TIME;
}

bool hold_out_choose(HoldOut *hold_out, const Labels *labels, size_t count, bool *held) {
    static const char *const lacks[] = {[HOLD_OUT_CELL] = "positions or points",
                                        [HOLD_OUT_SERIES] = "series",
                                        [HOLD_OUT_DEVICE] = "devices",
                                        [HOLD_OUT_GROUP] = "groups of a point and a series"};
    if (count == 0) {
        return fail("there are no records to hold out; check the input and the other options");
    }
    Split split = {labels, count, NEW(size_t, count),
                   .random = random_seeded(hold_out->seed, PURPOSE)};
    FieldSet present = 0;
    for (size_t i = 0; i < count; i++) {
        present |= labels[i].has;
    }
    const bool by_place = hold_out->kind == HOLD_OUT_AUTO || !(present & BIT(FIELD_X));
    if (hold_out->kind == HOLD_OUT_AUTO) {
        hold_out->kind = automatic_kind(&split, present);
    }
    bool ok = true;
    if (hold_out->kind == HOLD_OUT_TIME) {
        ok = hold_stretches(hold_out, &split, by_place ? PLACE_FIELDS : 0, held);
    } else {
        find_units(&split, hold_out->kind, present);
        ok = split.unit_count > 1 ||
             fail("holding out by %s needs at least two %s, and the input has %zu; try "
                  "--hold-out auto",
                  hold_out_names[hold_out->kind], lacks[hold_out->kind], split.unit_count);
        if (ok) {
            hold_units(hold_out, &split, held);
        }
    }
    free(split.units);
    return ok;
}
