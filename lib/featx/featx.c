#include "featx/featx.h"

#include "featx/architectures.h"
#include "math/arrays.h"
#include "nn/resize.h"
#include "stream/pack.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { PIXEL_LIMIT = 1 << 22 };

const char *const featx_names[FEATX_COUNT + 1] = {"vgg19", "vgg16", "resnet50", "densenet121",
                                                  "pixels"};
static Architecture *const architectures[FEATX_PIXELS] = {build_vgg19, build_vgg16, build_resnet50,
                                                          build_densenet121};

// All four were trained on ImageNet's red, green and blue, standardised so.
static const float channel_means[] = {0.485F, 0.456F, 0.406F};
static const float channel_deviations[] = {0.229F, 0.224F, 0.225F};

typedef struct {
    FeatxFitter fitted;
    Predictor *predictor; // NULL for pixels
    float *input;
    size_t width;
} Extractor;

static const char *given_weights;
static Extractor checked; // its network waits for the step that is loaded next

void featx_use_weights(const char *path) {
    given_weights = path;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

// The same rule as in fetch-weights.
static void find_weights(Buffer *path, const char *name) {
    if (given_weights != NULL) {
        buffer_printf(path, "%s", given_weights);
    } else if (setting("RSSIKIT_WEIGHTS")) {
        buffer_printf(path, "%s/%s.safetensors", setting("RSSIKIT_WEIGHTS"), name);
    } else if (setting("XDG_CACHE_HOME")) {
        buffer_printf(path, "%s/rssikit/%s.safetensors", setting("XDG_CACHE_HOME"), name);
    } else {
        buffer_printf(path, "%s/.cache/rssikit/%s.safetensors",
                      setting("HOME") ? setting("HOME") : "", name);
    }
    buffer_append(path, "", 1);
}

static bool build_from(const char *path, Extractor *extractor) {
    const char *name = featx_names[extractor->fitted.extractor];
    if (given_weights == NULL && access(path, F_OK) != 0 && errno == ENOENT) {
        return fail("the weights of %s are not in %s; run fetch-weights %s, or use --features "
                    "pixels, which needs none",
                    name, path, name);
    }
    Safetensors file;
    bool ok = safetensors_open(&file, path);
    if (ok) {
        Builder builder = {.file = &file, .predictor = extractor->predictor};
        const Place input = place_in(SLOT_INPUT, IMAGENET_INPUT);
        extractor->width =
            shape_size(architectures[extractor->fitted.extractor](&builder, input).shape);
        extractor->fitted.fingerprint = builder.fingerprint;
        ok = builder_finish(&builder) || fail_at("not the weights of %s", name);
    }
    safetensors_free(&file);
    return ok ||
           fail("%s: %s; fetch-weights %s gets the right file", path, failure_message(), name);
}

static bool build(Extractor *extractor) {
    Buffer path = {0};
    find_weights(&path, featx_names[extractor->fitted.extractor]);
    extractor->predictor = predictor_begin(IMAGENET_INPUT);
    const bool ok = build_from(path.data, extractor);
    buffer_free(&path);
    return ok;
}

bool featx_check_weights(FeatxFitter *fitter) {
    checked.fitted = *fitter;
    const bool ok = fitter->extractor == FEATX_PIXELS || build(&checked);
    fitter->fingerprint = checked.fitted.fingerprint;
    return ok;
}

static bool check_size(const FeatxFitter *fitted) {
    const Shape image = fitted->image;
    if (fitted->extractor != FEATX_PIXELS) {
        return image.channels == 1 || image.channels == 3 ||
               fail("%s takes images of 1 or 3 channels, not %zu; use --features pixels",
                    featx_names[fitted->extractor], image.channels);
    }
    return (double)image.rows * (double)image.columns * (double)image.channels <= PIXEL_LIMIT ||
           fail("an image has more than the limit of %d values; make it smaller", PIXEL_LIMIT);
}

static Shape image_shape(const Record *scan) {
    return (Shape){scan->image.rows, scan->image.columns, scan->image.channels};
}

static bool check_image(const Record *scan, Shape wanted) {
    if (!record_has(scan, FIELD_IMAGE)) {
        return fail("a scan has no image; put rssi2img before this stage");
    }
    const Shape got = image_shape(scan);
    return memcmp(&got, &wanted, sizeof got) == 0 ||
           fail("an image is %zu x %zu x %zu where the others are %zu x %zu x %zu; make them all "
                "with one run of rssi2img",
                got.rows, got.columns, got.channels, wanted.rows, wanted.columns, wanted.channels);
}

bool featx_observe(void *fitter, const Record *scan) {
    FeatxFitter *fitted = fitter;
    fitted->image = image_shape(scan);
    return check_image(scan, fitted->image) && check_size(fitted);
}

bool featx_pack(void *fitter, Buffer *out) {
    const FeatxFitter *fitted = fitter;
    Map map = map_begin(out);
    pack_string(map_key(&map, "features"), featx_names[fitted->extractor]);
    pack_size(map_key(&map, "rows"), fitted->image.rows);
    pack_size(map_key(&map, "columns"), fitted->image.columns);
    pack_size(map_key(&map, "channels"), fitted->image.channels);
    if (fitted->extractor != FEATX_PIXELS) {
        pack_size(map_key(&map, "fingerprint"), fitted->fingerprint);
    }
    return true;
}

static bool load_network(Extractor *extractor, const Value *map) {
    FeatxFitter *fitted = &extractor->fitted;
    size_t wanted = 0;
    if (checked.predictor != NULL && checked.fitted.extractor == fitted->extractor) {
        extractor->predictor = checked.predictor;
        extractor->width = checked.width;
        fitted->fingerprint = checked.fitted.fingerprint;
        checked.predictor = NULL;
    }
    extractor->input = NEW(float, shape_size(IMAGENET_INPUT));
    return get_size(map, "fingerprint", 0, UINT32_MAX, &wanted) &&
           (extractor->predictor != NULL || build(extractor)) &&
           (fitted->fingerprint == wanted ||
            fail("it was fitted with other weights of %s than these; give featx the same file "
                 "with --weights, or name its folder in RSSIKIT_WEIGHTS",
                 featx_names[fitted->extractor]));
}

static bool load(const Value *map, void **state, size_t *in_width, size_t *out_width) {
    Extractor *extractor = *state = NEW(Extractor, 1);
    FeatxFitter *fitted = &extractor->fitted;
    Text name;
    if (!get_text(map, "features", &name) ||
        !get_size(map, "rows", 1, PIXEL_LIMIT, &fitted->image.rows) ||
        !get_size(map, "columns", 1, PIXEL_LIMIT, &fitted->image.columns) ||
        !get_size(map, "channels", 1, PIXEL_LIMIT, &fitted->image.channels)) {
        return false;
    }
    while (!text_is(name, featx_names[fitted->extractor])) {
        if (++fitted->extractor == FEATX_COUNT) {
            return fail("the features '%.*s' are unknown to this release", SHOWN(name));
        }
    }
    extractor->width = shape_size(fitted->image);
    const bool ok =
        check_size(fitted) && (fitted->extractor == FEATX_PIXELS || load_network(extractor, map));
    *in_width = 0;
    *out_width = extractor->width;
    return ok;
}

static void standardize(float *pixels, size_t count) {
    for (size_t channel = 0; channel < 3; channel++) {
        const float mean = channel_means[channel], scale = 1 / channel_deviations[channel];
        for (size_t i = 0; i < count; i++) {
            pixels[3 * i + channel] = (pixels[3 * i + channel] - mean) * scale;
        }
    }
}

static bool from_record(void *state, const Record *scan, float *out) {
    const Extractor *extractor = state;
    if (!check_image(scan, extractor->fitted.image)) {
        return false;
    }
    if (extractor->predictor == NULL) {
        for (size_t i = 0; i < extractor->width; i++) {
            out[i] = (float)scan->image.pixels[i] / UINT8_MAX;
        }
        return true;
    }
    resize_image(scan->image.pixels, extractor->fitted.image, extractor->input, IMAGENET_INPUT);
    standardize(extractor->input, shape_pixels(IMAGENET_INPUT));
    predictor_run(extractor->predictor, extractor->input, 1, out);
    return isfinite(floats_sum(out, extractor->width)) ||
           fail("the weights give NaN or infinity, so they are damaged; run fetch-weights %s",
                featx_names[extractor->fitted.extractor]);
}

static void release(void *state) {
    Extractor *extractor = state;
    predictor_free(extractor->predictor);
    free(extractor->input);
    free(extractor);
}

const TransformKind featx_transform = {
    .stage = "featx",
    .reads = FIELD_IMAGE,
    .load = load,
    .from_record = from_record,
    .release = release,
};
