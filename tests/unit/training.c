// The training loop, the range test, and networks saved and loaded, whole or damaged.
#include "check.h"
#include "tensors.h"

#include "nn/predictor.h"
#include "nn/rate_test.h"
#include "nn/saved.h"

enum { EXAMPLES = 50, INPUTS = 4, EPOCHS = 40 };

typedef struct {
    float *inputs;
    size_t seen[EXAMPLES], last_epoch;
} Lesson;

static void fill(void *context, const size_t *examples, size_t count, float *input) {
    Lesson *lesson = context;
    for (size_t i = 0; i < count; i++) {
        memcpy(input + i * INPUTS, lesson->inputs + examples[i] * INPUTS, INPUTS * sizeof(float));
        lesson->seen[examples[i]]++;
    }
}

static double loss(void *context, const size_t *examples, const Scored *scored) {
    const Lesson *lesson = context;
    float targets[EXAMPLES];
    for (size_t i = 0; i < scored->rows; i++) {
        targets[i] = fabsf(lesson->inputs[examples[i] * INPUTS]);
    }
    return loss_distance(scored, targets);
}

static bool goes_on(void *context, size_t epoch, double mean) {
    (void)mean;
    return epoch < ((Lesson *)context)->last_epoch;
}

static void check_training(void) {
    Network network = {.input = FLAT(INPUTS)};
    network_add_dense(&network, 16, RELU);
    network_add_dense(&network, 1, LINEAR);
    network_initialize(&network, &test_random);
    Lesson lesson = {random_floats(EXAMPLES * INPUTS), .last_epoch = EPOCHS - 2};
    Training training = {EXAMPLES, 8, EPOCHS, .random = &test_random, fill, loss, goes_on, &lesson};

    const float weight = network.parameters[0];
    const RateTest test = rate_test(&network, &training);
    CHECK(network.parameters[0] == weight);
    CHECK_NEAR(test.rates[50], 1e-3, 1e-9);
    CHECK(test.count > 60 && test.chosen > 1e-5 && test.chosen < 0.1);

    double history[EPOCHS] = {0};
    memset(lesson.seen, 0, sizeof lesson.seen);
    training.rate = 0.02;
    training.schedule = SCHEDULE_ONE_CYCLE;
    CHECK(network_train(&network, &training, history));
    CHECK(history[EPOCHS - 2] < history[0] / 10 && history[EPOCHS - 1] == 0);
    for (size_t i = 0; i < EXAMPLES; i++) {
        CHECK(lesson.seen[i] == EPOCHS - 1);
    }
    training.rate = 1e30;
    CHECK(!network_train(&network, &training, NULL) && strstr(failure_message(), "diverged"));
    free(lesson.inputs);
    network_free(&network);
}

// Returns the answers to an input of ones, or NULL if the bytes are refused.
static float *load_and_run(const Buffer *bytes) {
    Document document = {0};
    Network network = {0};
    float *output = NULL;
    if (document_parse(&document, buffer_text(bytes)) && network_load(&network, &document.root)) {
        float *input = NEW(float, shape_size(network.input));
        for (size_t i = 0; i < shape_size(network.input); i++) {
            input[i] = 1;
        }
        output = NEW(float, shape_size(network_output(&network)));
        Predictor *predictor = predictor_new(&network);
        predictor_run(predictor, input, 1, output);
        predictor_free(predictor);
        free(input);
    }
    network_free(&network);
    document_free(&document);
    return output;
}

static void check_saving(void) {
    Network network = {.input = {5, 4, 1}};
    network_add_convolution(&network, 2, (Window){3, 1, 1, 1, 0}, false, LINEAR);
    network_add_batch_norm(&network, LEAKY_RELU(0.1F));
    network_add_max_pool(&network, SQUARE(2, 2, 0));
    network_add_row_mean(&network);
    network_add_dense(&network, 1, LINEAR);
    network_initialize(&network, &test_random);
    network.statistics[network.layers[1].means.start] = 0.25F;
    Buffer bytes = {0};
    network_pack(&bytes, &network);

    float input[5 * 4], wanted = 0;
    for (size_t i = 0; i < COUNT_OF(input); i++) {
        input[i] = 1;
    }
    Predictor *predictor = predictor_new(&network);
    predictor_run(predictor, input, 1, &wanted);
    float *got = load_and_run(&bytes);
    CHECK(got != NULL && *got == wanted);
    free(got);

    // Whatever a changed byte makes of it is refused or runs safely, as the sanitizers check.
    static const char changes[] = {0, 1, 2, 3, 9, 127, -1};
    size_t refused = 0;
    for (size_t i = 0; i < bytes.size * COUNT_OF(changes); i++) {
        char *byte = &bytes.data[i / COUNT_OF(changes)];
        const char before = *byte;
        *byte = changes[i % COUNT_OF(changes)];
        got = load_and_run(&bytes);
        refused += got == NULL;
        free(got);
        *byte = before;
    }
    CHECK(refused > bytes.size * COUNT_OF(changes) / 2);

    network.statistics[network.layers[1].variances.start] = -1;
    bytes.size = 0;
    network_pack(&bytes, &network);
    CHECK(load_and_run(&bytes) == NULL && strstr(failure_message(), "layer 2: a variance"));
    predictor_free(predictor);
    buffer_free(&bytes);
    network_free(&network);
}

int main(void) {
    check_training();
    check_saving();
    return check_status();
}
