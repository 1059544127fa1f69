#include "cli/stage.h"
#include "train/image_training.h"

#include <math.h>

static bool collect(Stage *stage, const Record *record, void *set) {
    (void)stage;
    return record->type == RECORD_SCAN ? image_set_add(set, record)
                                       : record_expect(record, RECORD_SCAN);
}

int main(int argc, char **argv) {
    static const Field labels[] = {FIELD_ZONE, FIELD_POINT, FIELD_FLOOR};
    int arch = CNN_COMPACT, label = 0;
    int64_t epochs = 0, seed = 1;
    double rate = 0, validate = 0.2, metres_per_unit = NAN;
    const Option options[] = {
        {"arch", NULL, "the network; classic is the published one", .choice = &arch,
         .choices = cnn_arch_names},
        {"label", NULL, "what to learn", .choice = &label,
         .choices = (const char *const[]){"zone", "point", "floor", NULL}},
        {"epochs", "N", "passes over the images (default: by their number; 100 for classic)",
         .integer = &epochs, .lowest = 1, .highest = 100000},
        {"rate", "RATE", "the learning rate (default: from a range test)", .number = &rate,
         .lowest = 1e-9, .highest = 10},
        {"validate", "SHARE", "share of the series held out at a time; 0 for none",
         .number = &validate, .highest = 0.9},
        METRES_PER_UNIT_OPTION(&metres_per_unit),
        SEED_OPTION(&seed),
        {0},
    };
    const Command command = {"cnn-train", "[FILE]...",
                             "Train a convolutional network to classify RSSI images.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    const CnnPlan plan = {(CnnArch)arch, (size_t)epochs, rate, validate, (uint64_t)seed};
    ImageSet set = {.label = labels[label]};
    const Head *head = &stage.reader.head;
    Buffer parts = {0};
    bool ok = stage_open_output(&stage, WRITES_BINARY) && stage_open_input(&stage) &&
              stage_set_scale(&stage, metres_per_unit) && image_set_open(&set, head) &&
              stage_each(&stage, collect, &set) && train_image_model(&set, plan, head, &parts) &&
              stage_write_head(&stage, NULL);
    if (ok) {
        buffer_append_text(stage.out, buffer_text(&parts));
        ok = model_file_seal(stage.out);
    }
    buffer_free(&parts);
    image_set_free(&set);
    return stage_finish(&stage, ok);
}
