#include "plot/scene.h"

#include "base/anchor.h"

#include <inttypes.h>

static const Point NOWHERE = {NAN, NAN};

static Point position_of(const Labels *labels) {
    return has_position(labels) ? (Point){labels->x, labels->y} : NOWHERE;
}

static bool is_on_shown_floor(Scene *scene, const Labels *labels) {
    if (!has_label(labels, FIELD_FLOOR)) {
        return true;
    }
    scene->lowest_floor = labels->floor < scene->lowest_floor ? labels->floor : scene->lowest_floor;
    scene->highest_floor =
        labels->floor > scene->highest_floor ? labels->floor : scene->highest_floor;
    return scene->request->floor == ANY_FLOOR || labels->floor == scene->request->floor;
}

static bool add_readings(Scene *scene, const Record *scan, Sighting *sighting) {
    RESERVE(scene->heard, scene->heard_capacity, scene->heard_count + scan->reading_count);
    sighting->first_heard = scene->heard_count;
    for (size_t i = 0; i < scan->reading_count; i++) {
        Heard heard = {.dbm = scan->readings[i].dbm};
        if (isnan(heard.dbm)) {
            continue;
        }
        if (!anchor_add(&scene->anchors, scan->readings[i].anchor, &heard.anchor)) {
            return false;
        }
        scene->heard[scene->heard_count++] = heard;
        sighting->heard_count++;
    }
    return true;
}

static void place_fix(Scene *scene, const Record *fix, Sighting *sighting) {
    const Labels *truth = &fix->truth;
    const Labels *answer = &fix->labels;
    if (!is_on_shown_floor(scene, has_label(truth, FIELD_FLOOR) ? truth : answer)) {
        return;
    }
    sighting->at = position_of(truth);
    sighting->answer = position_of(answer);
    if (has_position(truth) && has_position(answer)) {
        sighting->error = distance_between(truth, answer) * scene->metres_per_unit;
    }
    sighting->doubtful =
        fix->status == STATUS_UNKNOWN ||
        ((truth->has & answer->has & BIT(FIELD_FLOOR)) != 0 && truth->floor != answer->floor);
}

static bool add_record(Stage *stage, const Record *record, void *context) {
    (void)stage;
    Scene *scene = context;
    const bool is_fix = record->type == RECORD_FIX && (scene->subject & OF_FIXES) != 0;
    const bool is_scan = record->type == RECORD_SCAN && (scene->subject & OF_SCANS) != 0;
    if (!is_fix && !is_scan) {
        return record_expect(record, scene->subject == OF_FIXES ? RECORD_FIX : RECORD_SCAN);
    }
    const Labels *labels = &record->labels;
    Layer *layer = &scene->layers[scene->layer_count - 1];
    RESERVE(layer->items, layer->capacity, layer->count + 1);
    Sighting *sighting = &layer->items[layer->count++];
    *sighting = (Sighting){.at = NOWHERE,
                           .answer = NOWHERE,
                           .t = labels->t,
                           .power = labels->power,
                           .error = NAN,
                           .device = names_add(&scene->devices, labels->device),
                           .zone = NOT_FOUND};
    if (is_fix && record->status != STATUS_AWAY) {
        place_fix(scene, record, sighting);
    } else if (is_scan && is_on_shown_floor(scene, labels)) {
        sighting->at = position_of(labels);
    }
    if (is_placed(sighting->at) && has_label(labels, FIELD_ZONE)) {
        sighting->zone = names_add(&scene->zones, labels->zone);
    } else if (has_label(labels, FIELD_ZONE)) {
        names_add(&scene->hidden_zones, labels->zone);
    }
    return scene->subject != OF_SCANS || !is_placed(sighting->at) ||
           add_readings(scene, record, sighting);
}

static bool read_layer(Scene *scene, Figure *figure) {
    Stage *stage = scene->request->stage;
    const size_t index = scene->layer_count++;
    scene->layers[index].name = input_name(stage, &scene->request->names, index);
    if (!(scene->subject == OF_SCANS ? stage_open_input(stage) : input_open(stage, index))) {
        return false;
    }
    const double scale = head_scale(&stage->reader.head);
    if (index > 0 && scale != scene->metres_per_unit) {
        return fail("%s is in other units than the first input; draw it alone", stage->reader.name);
    }
    scene->metres_per_unit = scale;
    figure->simulated |= is_simulated(&stage->reader.head);
    return stage_each(stage, add_record, scene);
}

static bool has_something_placed(const Layer *layer) {
    for (size_t i = 0; i < layer->count; i++) {
        if (is_placed(layer->items[i].at) || is_placed(layer->items[i].answer)) {
            return true;
        }
    }
    return false;
}

static bool settle_floor(Scene *scene, Figure *figure) {
    const int64_t wanted = scene->request->floor;
    if (scene->lowest_floor > scene->highest_floor) {
        return wanted == ANY_FLOOR || fail("the input names no floors; leave out --floor");
    }
    if (wanted == ANY_FLOOR ? scene->lowest_floor < scene->highest_floor
                            : !has_something_placed(scene->layers)) {
        return fail("the input has floors from %" PRId64 " to %" PRId64
                    "; choose one that has positions with --floor",
                    scene->lowest_floor, scene->highest_floor);
    }
    scene->floor = wanted == ANY_FLOOR ? scene->lowest_floor : wanted;
    figure_remark(figure, "floor %" PRId64, scene->floor);
    return true;
}

bool scene_load(Scene *scene, Figure *figure, const Request *request, Subject subject) {
    const size_t inputs = subject == OF_SCANS ? 1 : input_count(request->stage);
    *scene = (Scene){.request = request,
                     .subject = subject,
                     .layers = NEW(Layer, inputs),
                     .floor = ANY_FLOOR,
                     .lowest_floor = INT64_MAX,
                     .highest_floor = INT64_MIN};
    while (scene->layer_count < inputs) {
        if (!read_layer(scene, figure)) {
            return false;
        }
    }
    if (!settle_floor(scene, figure)) {
        return false;
    }
    for (size_t i = 0; i < inputs; i++) {
        if (!has_something_placed(&scene->layers[i])) {
            return fail("%.*s: nothing has x and y; a map needs coordinates",
                        SHOWN(scene->layers[i].name));
        }
    }
    return true;
}

void scene_free(Scene *scene) {
    for (size_t i = 0; i < scene->layer_count; i++) {
        free(scene->layers[i].items);
    }
    free(scene->layers);
    free(scene->heard);
    names_free(&scene->devices);
    names_free(&scene->zones);
    names_free(&scene->hidden_zones);
    names_free(&scene->anchors);
}
