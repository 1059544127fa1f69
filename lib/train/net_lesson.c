#include "train/net_lesson.h"

#include "nn/saved.h"

#define SLOPE 0.01F

static bool show_progress(void *context, size_t epoch, double loss) {
    const NetLesson *net = context;
    progress("training: %zu%%, loss %.4f", 100 * (epoch + 1) / net->training.epochs, loss);
    return true;
}

static void pack_net(const NetLesson *net, const Network *network, const double *history,
                     Map *member) {
    pack_size(map_key(member, "parameters"), network_parameter_count(network));
    pack_double(map_key(member, "gain"), net->input.gain);
    pack_bool(map_key(member, "level_free"), net->input.level_free);
    pack_size(map_key(member, "coordinates"), net->coordinates);
    pack_doubles(map_key(member, "lowest"), net->lowest, 3);
    pack_doubles(map_key(member, "range"), net->range, 3);
    if (net->places.count > 0) {
        places_pack(map_key(member, "places"), &net->places);
    }
    Map curves = map_begin(map_key(member, "history"));
    pack_doubles(map_key(&curves, "loss"), history, net->training.epochs);
    network_pack(map_key(member, "network"), network);
}

bool net_lesson_run(NetLesson *net, Map *member) {
    Network network = {.input = FLAT(net_input_width(&net->input, &net->lesson->survey->frame))};
    network_add_dense(&network, net->hidden, LEAKY_RELU(SLOPE));
    network_add_dense(&network, net->hidden, LEAKY_RELU(SLOPE));
    network_add_dense(&network, net->coordinates + net->places.count, LINEAR);
    network_initialize(&network, &net->lesson->random);
    net->training.context = net;
    net->training.after_epoch = net->lesson->shows_progress ? show_progress : NULL;
    double *history = NEW(double, net->training.epochs);
    const bool ok = network_train(&network, &net->training, history);
    if (ok) {
        pack_net(net, &network, history, member);
    }
    free(history);
    network_free(&network);
    return ok;
}
