#include "model/image_classes.h"

#include "math/arrays.h"
#include "steps/survey_point.h"

size_t classes_weigh(const Classes *classes, const float *logits, double sharpness, float *outputs,
                     float *probabilities) {
    for (size_t i = 0; i < classes->output_count; i++) {
        outputs[i] = (float)sharpness * logits[i];
    }
    floats_softmax(outputs, outputs, classes->output_count);
    memset(probabilities, 0, classes->count * sizeof *probabilities);
    for (size_t i = 0; i < classes->output_count; i++) {
        probabilities[classes->of_output[i]] += outputs[i];
    }
    size_t best = 0;
    for (size_t i = 0; i < classes->count; i++) {
        probabilities[i] = probabilities[i] > 1 ? 1 : probabilities[i];
        best = probabilities[i] > probabilities[best] ? i : best;
    }
    return best;
}

static void pack_places(Buffer *out, const Labels *places, size_t count) {
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_labels(out, &places[i]);
    }
}

static void pack_indexes(Buffer *out, const size_t *indexes, size_t count) {
    pack_array(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_size(out, indexes[i]);
    }
}

static bool load_places(const Value *map, const char *key, Labels **places, size_t *count) {
    const Value *array = value_find(map, key);
    *count = value_count(array);
    *places = NEW(Labels, *count);
    for (size_t i = 0; i < *count; i++) {
        Labels labels = {0};
        if (!value_labels(value_at(array, i), &labels)) {
            return false;
        }
        labels_copy(*places + i, &labels, PLACE_FIELDS);
    }
    return *count > 0 || fail("'%s' is missing or empty", key);
}

static bool load_indexes(const Value *map, const char *key, size_t limit, size_t **indexes,
                         size_t count) {
    *indexes = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        const double index = value_number(value_at(value_find(map, key), i));
        if (!(index >= 0 && index < (double)limit)) {
            return fail("'%s' does not hold %zu numbers below %zu", key, count, limit);
        }
        (*indexes)[i] = (size_t)index;
    }
    return true;
}

void classes_pack(Map *map, const Classes *classes) {
    pack_places(map_key(map, "classes"), classes->places, classes->count);
    pack_indexes(map_key(map, "output_classes"), classes->of_output, classes->output_count);
}

bool classes_load(Classes *classes, const Value *map) {
    classes->output_count = value_count(value_find(map, "output_classes"));
    return load_places(map, "classes", &classes->places, &classes->count) &&
           load_indexes(map, "output_classes", classes->count, &classes->of_output,
                        classes->output_count);
}

void classes_free(Classes *classes) {
    free(classes->places);
    free(classes->of_output);
}

void image_signature(const uint8_t *pixels, Shape shape, float *signature) {
    const size_t width = shape.columns * shape.channels;
    for (size_t at = 0; at < width; at++) {
        size_t sum = 0;
        for (size_t row = 0; row < shape.rows; row++) {
            sum += pixels[row * width + at];
        }
        signature[at] = (float)sum / (float)shape.rows;
    }
}

double spots_novelty(const Spots *spots, const float *signature) {
    float *distances = NEW(float, spots->count), least = INFINITY;
    size_t compared = 0;
    for (size_t start = 0, end = 0; start < spots->width; start = ++end) {
        while (end < spots->width && !isnan(signature[end])) {
            end++;
        }
        for (size_t i = 0; end > start && i < spots->count; i++) {
            distances[i] += floats_squared_distance(
                signature + start, spots->signatures + i * spots->width + start, end - start);
        }
        compared += end - start;
    }
    for (size_t i = 0; i < spots->count; i++) {
        least = distances[i] < least ? distances[i] : least;
    }
    free(distances);
    return sqrt(least / (double)larger(compared, 1));
}

typedef struct {
    double distance, mass;
} Ring;

static int compare_rings(const void *a, const void *b) {
    const double first = ((const Ring *)a)->distance, second = ((const Ring *)b)->distance;
    return (first > second) - (first < second);
}

double spots_radius(const Spots *spots, const Classes *classes, const float *outputs,
                    const Labels *centre) {
    Ring *rings = NEW(Ring, spots->count);
    double *sharers = NEW(double, classes->output_count), total = 0, radius = NAN;
    size_t count = 0;
    for (size_t i = 0; i < spots->count; i++) {
        sharers[spots->outputs[i]] += has_position(&spots->places[i]);
    }
    for (size_t i = 0; i < spots->count && has_position(centre); i++) {
        if (has_position(&spots->places[i])) {
            const double mass = outputs[spots->outputs[i]] / sharers[spots->outputs[i]];
            rings[count++] = (Ring){point_distance(&spots->places[i], centre), mass};
            total += mass;
        }
    }
    qsort(rings, count, sizeof *rings, compare_rings);
    double held = 0;
    for (size_t i = 0; i < count && held <= RADIUS_SHARE * total; i++) {
        held += rings[i].mass;
        radius = rings[i].distance;
    }
    free(rings);
    free(sharers);
    return radius;
}

void spots_pack(Map *map, const Spots *spots) {
    pack_places(map_key(map, "spots"), spots->places, spots->count);
    pack_indexes(map_key(map, "spot_outputs"), spots->outputs, spots->count);
    pack_floats(map_key(map, "signatures"), spots->signatures, spots->count * spots->width);
}

bool spots_load(Spots *spots, const Value *map, const Classes *classes, size_t width) {
    spots->width = width;
    return load_places(map, "spots", &spots->places, &spots->count) &&
           load_indexes(map, "spot_outputs", classes->output_count, &spots->outputs,
                        spots->count) &&
           (spots->count <= RECORD_SIZE_LIMIT / width || fail("there are too many 'spots'")) &&
           get_new_floats(map, "signatures", &spots->signatures, spots->count * width);
}

void spots_free(Spots *spots) {
    free(spots->places);
    free(spots->outputs);
    free(spots->signatures);
}
