#include "train/image_set.h"

#include "base/anchor.h"
#include "math/arrays.h"
#include "math/threads.h"
#include "model/image_input.h"
#include "steps/survey_point.h"

enum { SPOT_OUTPUT_LIMIT = 256, SPOT_LIMIT = 4096, SIGNATURE_FLOAT_LIMIT = 4 << 20 };

bool image_set_open(ImageSet *set, const Head *head) {
    const Value *fitted = head_fitted(head, "rssi2img");
    set->is_custom = fitted == NULL;
    if (fitted != NULL) {
        if (!image_layout_load(&set->layout, fitted)) {
            return fail_at("the step of rssi2img");
        }
        canvas_init(&set->canvas, &set->layout);
    }
    return true;
}

static Labels kept_labels(ImageSet *set, const Labels *labels) {
    Labels kept = *labels;
    for (Field field = 0; field < LABEL_COUNT; field++) {
        if (label_is_text(field) && has_label(labels, field)) {
            const size_t index = names_add(&set->texts, label_text(labels, field));
            label_set_text(&kept, field, set->texts.items[index]);
        }
    }
    return kept;
}

bool image_set_add(ImageSet *set, const Record *scan) {
    if (set->shape.rows == 0) {
        set->shape = shape_of_image(&scan->image);
    }
    if (!check_image(scan, set->shape)) {
        return false;
    }
    const Labels *labels = &scan->labels;
    if (set->label == FIELD_POINT ? !is_at_point(labels) : !has_label(labels, set->label)) {
        set->unlabelled++;
        return true;
    }
    Example example = {.labels = kept_labels(set, labels)};
    for (size_t i = 0; i < scan->reading_count; i++) {
        example.has_signal |= is_heard(scan->readings[i].dbm);
    }
    set->has_readings |= example.has_signal;
    set->is_custom = set->is_custom || !canvas_reproduces(&set->canvas, scan);
    zone_tally_add(&set->zones, labels);
    RESERVE(set->examples, set->capacity, set->count + 1);
    set->examples[set->count++] = example;
    buffer_append(&set->pixels, scan->image.pixels, shape_size(set->shape));
    return true;
}

static size_t drop_silent_images(ImageSet *set) {
    const size_t size = shape_size(set->shape), before = set->count;
    set->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (set->examples[i].has_signal || !set->has_readings) {
            memmove(set->pixels.data + set->count * size, set->pixels.data + i * size, size);
            set->examples[set->count++] = set->examples[i];
        }
    }
    return before - set->count;
}

// A point without a name is known by its coordinates.
static FieldSet class_fields(Field label, const Labels *labels) {
    if (label != FIELD_POINT) {
        return BIT(label);
    }
    return has_label(labels, FIELD_POINT) ? BIT(FIELD_POINT) | BIT(FIELD_FLOOR) : POINT_FIELDS;
}

// Returns whether every image is at a point.
static bool number_examples(ImageSet *set) {
    Names classes = {0}, spots = {0};
    Buffer key = {0};
    bool at_points = true;
    for (size_t i = 0; i < set->count; i++) {
        Example *example = &set->examples[i];
        const Labels *labels = &example->labels;
        example->class =
            names_add(&classes, labels_key(&key, labels, class_fields(set->label, labels)));
        labels_key(&key, labels, POINT_FIELDS | BIT(set->label));
        if (!is_at_point(labels)) {
            at_points = false;
            pack_size(&key, i);
        }
        example->spot = names_add(&spots, buffer_text(&key));
    }
    set->classes.count = classes.count;
    set->spot_count = spots.count;
    names_free(&classes);
    names_free(&spots);
    buffer_free(&key);
    return at_points;
}

typedef struct {
    Labels place;
    size_t count, placed, with_height;
} Centre;

// Keeps the mean position, and the other labels that all share.
static void add_to_centre(Centre *centre, const Labels *labels) {
    Labels *place = &centre->place;
    if (centre->count++ == 0) {
        labels_copy(place, labels, PLACE_FIELDS & ~POSITION_FIELDS);
    }
    const FieldSet differing = (place->floor != labels->floor ? BIT(FIELD_FLOOR) : 0) |
                               (text_equals(place->zone, labels->zone) ? 0 : BIT(FIELD_ZONE)) |
                               (text_equals(place->point, labels->point) ? 0 : BIT(FIELD_POINT));
    labels_copy(place, &(Labels){0}, differing);
    if (has_position(labels)) {
        const double weight = 1 / (double)++centre->placed;
        label_set_number(place, FIELD_X, place->x + weight * (labels->x - place->x));
        label_set_number(place, FIELD_Y, place->y + weight * (labels->y - place->y));
    }
    if (has_position(labels) && has_label(labels, FIELD_Z)) {
        const double weight = 1 / (double)++centre->with_height;
        label_set_number(place, FIELD_Z, place->z + weight * (labels->z - place->z));
    }
}

static void place_classes(ImageSet *set) {
    Centre *centres = NEW(Centre, set->classes.count), whole = {0};
    for (size_t i = 0; i < set->count; i++) {
        add_to_centre(&centres[set->examples[i].class], &set->examples[i].labels);
        add_to_centre(&whole, &set->examples[i].labels);
    }
    const FieldSet finer = set->label == FIELD_POINT  ? 0
                           : set->label == FIELD_ZONE ? BIT(FIELD_POINT)
                                                      : BIT(FIELD_POINT) | BIT(FIELD_ZONE);
    set->classes.places = NEW(Labels, set->classes.count);
    for (size_t i = 0; i < set->classes.count; i++) {
        labels_copy(&set->classes.places[i], &centres[i].place, PLACE_FIELDS & ~finer);
    }
    labels_copy(&set->centroid, &whole.place, POSITION_FIELDS);
    free(centres);
}

static bool check_classes(const ImageSet *set) {
    const char *label = field_names[set->label].data;
    if (set->count == 0) {
        return set->unlabelled == 0
                   ? fail("the input holds no images, so there is nothing to learn")
                   : fail("no image has a %s; choose another --label%s", label,
                          set->label == FIELD_ZONE ? ", or make zones with kmeans" : "");
    }
    if (set->classes.count == 1) {
        return fail("all images have the same %s, a single class; at least two are needed", label);
    }
    return set->classes.count <= CLASS_LIMIT ||
           fail("%zu classes are over the limit of %d; make zones with kmeans, or use regression",
                set->classes.count, CLASS_LIMIT);
}

bool image_set_close(ImageSet *set, bool by_spot) {
    const size_t silent = drop_silent_images(set), width = shape_row_size(set->shape);
    by_spot = number_examples(set) && by_spot && set->spot_count <= SPOT_OUTPUT_LIMIT;
    if (!check_classes(set)) {
        return false;
    }
    if (silent + set->unlabelled > 0) {
        note("skipped %zu images without a %s and %zu in which no anchor was heard",
             set->unlabelled, field_names[set->label].data, silent);
    }
    place_classes(set);
    set->classes.output_count = by_spot ? set->spot_count : set->classes.count;
    set->classes.of_output = NEW(size_t, set->classes.output_count);
    set->signatures = NEW(float, set->count *width);
    for (size_t i = 0; i < set->count; i++) {
        Example *example = &set->examples[i];
        example->output = by_spot ? example->spot : example->class;
        set->classes.of_output[example->output] = example->class;
        image_signature(image_set_pixels(set, i), set->shape, set->signatures + i * width);
    }
    return true;
}

// Of very many spots it keeps an even sample, and one for each output.
Spots image_set_spots(const ImageSet *set, const bool *held) {
    const size_t width = shape_row_size(set->shape), outputs = set->classes.output_count;
    const size_t step =
        divide_up(set->spot_count, smaller(SPOT_LIMIT, divide_up(SIGNATURE_FLOAT_LIMIT, width)));
    const size_t room = smaller(set->spot_count, divide_up(set->spot_count, step) + outputs);
    Spots spots = {0, width, NEW(Labels, room), NEW(size_t, room), NEW(float, room *width)};
    size_t *numbers = NEW(size_t, set->spot_count), *sizes = NEW(size_t, room); // from 1
    bool *has_spot = NEW(bool, outputs);
    for (size_t i = 0; i < set->count; i++) {
        const Example *example = &set->examples[i];
        size_t *number = &numbers[example->spot];
        if (held != NULL && held[i]) {
            continue;
        }
        if (*number == 0 && (example->spot % step == 0 || !has_spot[example->output])) {
            labels_copy(&spots.places[spots.count], &example->labels, POINT_FIELDS);
            spots.outputs[spots.count] = example->output;
            has_spot[example->output] = true;
            *number = ++spots.count;
        }
        if (*number > 0) {
            const float weight = 1 / (float)++sizes[*number - 1];
            floats_blend(spots.signatures + (*number - 1) * width, 1 - weight, weight,
                         set->signatures + i * width, width);
        }
    }
    free(numbers);
    free(sizes);
    free(has_spot);
    return spots;
}

void image_set_free(ImageSet *set) {
    free(set->examples);
    free(set->signatures);
    buffer_free(&set->pixels);
    names_free(&set->texts);
    zone_tally_free(&set->zones);
    canvas_free(&set->canvas);
    image_layout_free(&set->layout);
    classes_free(&set->classes);
}
