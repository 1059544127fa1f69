#include "model/net.h"

#include "math/arrays.h"
#include "math/threads.h"
#include "nn/predictor.h"
#include "nn/saved.h"

#define LEVEL_FREE_LENGTH 2.0F
#define COORDINATE_SHARE 0.5F // of the answer, when there are places too

typedef struct {
    Frame frame;
    NetInput input;
    Predictor *predictor;
    size_t coordinates;
    double lowest[3], range[3]; // a coordinate is lowest + range x output
    Places places;
    bool areas_only; // its places have no positions
} Net;

size_t net_input_width(const NetInput *input, const Frame *frame) {
    return frame->width + (input->level_free ? frame->norm->anchors.count : 0);
}

// A steep power of each reading, scaled to a fixed length: the loud anchors' shares of the scan.
static void fill_level_free(const Fingerprint *print, size_t anchors, float *values) {
    memset(values, 0, anchors * sizeof *values);
    float squares = 0;
    for (size_t i = 0; i < print->count; i++) {
        const float raised = print->heard[i].strength + RAISED_BY;
        const float value = raised * raised * raised;
        values[print->heard[i].anchor] = value;
        squares += value * value;
    }
    const float factor = LEVEL_FREE_LENGTH / sqrtf(squares);
    for (size_t i = 0; i < print->count; i++) {
        values[print->heard[i].anchor] *= factor;
    }
}

void net_input_fill(const NetInput *input, const Frame *frame, const Fingerprint *print,
                    const float *features, float *row) {
    for (size_t i = 0; i < frame->width; i++) {
        row[i] = input->gain * features[i];
    }
    if (input->level_free) {
        fill_level_free(print, frame->norm->anchors.count, row + frame->width);
    }
}

static bool load_layout(Net *net, const Value *part) {
    double gain = 0;
    net->input.level_free = value_is_true(value_find(part, "level_free"));
    net->areas_only = value_is_true(value_find(part, "areas_only"));
    const bool ok =
        get_number(part, "gain", &gain) && get_size(part, "coordinates", 0, 3, &net->coordinates) &&
        get_doubles(part, "lowest", net->lowest, 3) && get_doubles(part, "range", net->range, 3) &&
        (value_find(part, "places") == NULL ||
         places_load(&net->places, value_find(part, "places"), net->frame.site));
    net->input.gain = (float)gain;
    return ok && (!net->input.level_free || net->frame.norm != NULL || fail("it needs rssi-norm"));
}

static bool load(const Value *part, const Frame *frame, void **state) {
    Net *net = *state = NEW(Net, 1);
    net->frame = *frame;
    Network network = {0};
    bool ok = load_layout(net, part) && network_load(&network, value_find(part, "network"));
    if (ok && (shape_size(network.input) != net_input_width(&net->input, frame) ||
               shape_size(network_output(&network)) != net->coordinates + net->places.count)) {
        ok = fail("its size does not fit the model's steps");
    }
    net->predictor = ok ? predictor_new(&network) : NULL;
    network_free(&network);
    return ok;
}

static void decode(const Net *net, float *output, Opinion *opinion) {
    *opinion = (Opinion){.areas = opinion->areas};
    if (net->places.count > 0) {
        float *logits = output + net->coordinates;
        floats_softmax(logits, logits, net->places.count);
        places_decode(&net->places, net->frame.site, logits, opinion);
        opinion->has_spot &= !net->areas_only;
    }
    if (net->coordinates > 0) {
        float values[3] = {0};
        for (size_t i = 0; i < net->coordinates; i++) {
            values[i] = (float)(net->lowest[i] + net->range[i] * output[i]);
        }
        const Spot spot = {values[0], values[1], values[2]};
        opinion->spot =
            opinion->has_spot ? spot_between(opinion->spot, spot, COORDINATE_SHARE) : spot;
        opinion->has_spot = true;
    }
}

static void opine(const void *state, const Queries *queries, Opinion *opinions) {
    static _Thread_local Scratch scratch;
    const Net *net = state;
    const size_t in_width = net_input_width(&net->input, &net->frame);
    const size_t out_width = net->coordinates + net->places.count;
    float *inputs =
        scratch_reserve(&scratch, queries->count * (in_width + out_width), sizeof(float));
    float *outputs = inputs + queries->count * in_width;
    for (size_t i = 0; i < queries->count; i++) {
        net_input_fill(&net->input, &net->frame, &queries->prints[i],
                       queries->features + i * net->frame.width, inputs + i * in_width);
    }
    predictor_run(net->predictor, inputs, queries->count, outputs);
    for (size_t i = 0; i < queries->count; i++) {
        decode(net, outputs + i * out_width, &opinions[i]);
    }
}

static void release(void *state) {
    Net *net = state;
    predictor_free(net->predictor);
    places_free(&net->places);
    free(net);
}

const MemberKind net_member = {"mlp", load, opine, release};
