#include "train/cnn_fit.h"

#include "math/threads.h"
#include "nn/classic.h"
#include "nn/predictor.h"
#include "train/image_augment.h"

#include <math.h>

enum {
    BATCH_SIZE = 16,
    CLASSIC_EPOCHS = 100,
    COMPACT_WIDTH = 64,
    LEVEL_SPACING = 12,        // about 4 dB
    LEVELLED_ROW_LIMIT = 4096, // a site of hundreds of anchors gets fewer levels
    COMPACT_STEPS = 1200,
    FEWEST_EPOCHS = 10,
    MOST_EPOCHS = 400,
};
#define COMPACT_WEIGHT_DECAY 0.5

const char *const cnn_arch_names[] = {"compact", "classic", NULL};

ImageInput cnn_input(const ImageSet *set, CnnArch arch) {
    const Shape shape = set->shape;
    if (arch == CNN_CLASSIC) {
        const size_t channels = shape.channels == 1 ? 3 : shape.channels;
        return (ImageInput){.image = shape, .tensor = {CLASSIC_SIDE, CLASSIC_SIDE, channels}};
    }
    const uint8_t *pixels = image_set_pixels(set, 0);
    size_t lowest = UINT8_MAX - 1, highest = 0;
    for (size_t i = 0; i < set->count * shape_size(shape); i++) {
        lowest = pixels[i] > 0 ? smaller(lowest, pixels[i]) : lowest;
        highest = larger(highest, pixels[i]);
    }
    highest = larger(highest, lowest + 1);
    const size_t levels = smaller(divide_up(highest - lowest, LEVEL_SPACING) + 1,
                                  larger(LEVELLED_ROW_LIMIT / shape_row_size(shape), 2));
    return image_input_levelled(shape, levels, (double)lowest, (double)highest);
}

size_t cnn_usual_epochs(const ImageSet *set, CnnArch arch) {
    const size_t epochs = divide_up(COMPACT_STEPS, divide_up(set->count, BATCH_SIZE));
    return arch == CNN_CLASSIC ? CLASSIC_EPOCHS
                               : larger(smaller(epochs, MOST_EPOCHS), FEWEST_EPOCHS);
}

// A convolution across all anchors is a 1 x 1 one on a row whose pixels are taken as channels.
static Network compact_cnn(Shape input, size_t outputs) {
    Network network = {.input = input};
    network_add_convolution(&network, COMPACT_WIDTH, SQUARE(1, 1, 0), true, LEAKY_RELU(0.1F));
    network_add_row_mean(&network);
    network_add_dense(&network, outputs, LINEAR);
    return network;
}

typedef struct {
    double loss, hits, count;
} Score;

typedef struct {
    const CnnFit *fit;
    Network network;
    Training training;
    Random random;
    size_t *images;
    bool augments;
    Augmenter augmenter;
    Score score;
    float *values, *outputs, *probabilities;
} Session;

static void score_image(Session *session, size_t image, const float *logits, Score *score) {
    const ImageSet *set = session->fit->set;
    const size_t class = set->examples[image].class;
    score->hits +=
        classes_weigh(&set->classes, logits, 1, session->outputs, session->probabilities) == class;
    score->loss -= log(fmax(session->probabilities[class], 1e-20));
    score->count++;
}

static void fill(void *context, const size_t *examples, size_t count, float *input) {
    Session *session = context;
    const CnnFit *fit = session->fit;
    for (size_t i = 0; i < count; i++, input += shape_size(fit->input->tensor)) {
        const size_t image = session->images[examples[i]];
        image_input_fill(fit->input,
                         session->augments
                             ? augmenter_draw(&session->augmenter, image, &session->random)
                             : image_set_pixels(fit->set, image),
                         input);
    }
}

static double loss(void *context, const size_t *examples, const Scored *scored) {
    Session *session = context;
    size_t outputs[BATCH_SIZE] = {0};
    for (size_t i = 0; i < scored->rows; i++) {
        const size_t image = session->images[examples[i]];
        outputs[i] = session->fit->set->examples[image].output;
        score_image(session, image, scored->output + i * scored->stride, &session->score);
    }
    return loss_classes(scored, outputs);
}

static Score run_trials(Session *session) {
    const CnnFit *fit = session->fit;
    Predictor *predictor = predictor_new(&session->network);
    Score score = {0};
    for (size_t i = 0; i < fit->fold->trial_count; i++) {
        float *logits = fit->fold->logits + i * fit->set->classes.output_count;
        image_input_fill(fit->input, image_set_pixels(fit->set, fit->fold->trials[i]),
                         session->values);
        predictor_run(predictor, session->values, 1, logits);
        score_image(session, fit->fold->trials[i], logits, &score);
    }
    predictor_free(predictor);
    return score;
}

static bool after_epoch(void *context, size_t epoch, double output_loss) {
    (void)output_loss;
    Session *session = context;
    const CnnFit *fit = session->fit;
    fit->curves[CURVE_LOSS][epoch] = session->score.loss / session->score.count;
    fit->curves[CURVE_ACCURACY][epoch] = session->score.hits / session->score.count;
    session->score = (Score){0};
    if (fit->fold != NULL && (!fit->fold->holds_places || epoch + 1 == fit->plan->epochs)) {
        const Score held = run_trials(session);
        fit->curves[CURVE_VALIDATION_LOSS][epoch] = held.loss / held.count;
        fit->curves[CURVE_VALIDATION_ACCURACY][epoch] = held.hits / held.count;
    }
    if (thread_index() == 0) {
        progress("epoch %zu of %zu, loss %.3f", epoch + 1, fit->plan->epochs,
                 fit->curves[CURVE_LOSS][epoch]);
    }
    return true;
}

static void session_start(Session *session, const CnnFit *fit) {
    const ImageSet *set = fit->set;
    const bool is_classic = fit->plan->arch == CNN_CLASSIC;
    const size_t outputs = set->classes.output_count;
    *session = (Session){
        fit,
        (is_classic ? classic_cnn : compact_cnn)(fit->input->tensor, outputs),
        {.batch_size = BATCH_SIZE,
         .epochs = fit->plan->epochs,
         .rate = fit->plan->rate,
         .weight_decay = is_classic ? 0 : COMPACT_WEIGHT_DECAY,
         .schedule = is_classic ? SCHEDULE_CONSTANT : SCHEDULE_ONE_CYCLE,
         .random = &session->random,
         .fill = fill,
         .loss = loss,
         .after_epoch = after_epoch,
         .context = session},
        random_seeded(fit->plan->seed, 1),
        NEW(size_t, set->count),
        .augments = !is_classic && !set->is_custom,
        .values = NEW(float, shape_size(fit->input->tensor)),
        .outputs = NEW(float, outputs),
        .probabilities = NEW(float, set->classes.count),
    };
    for (size_t i = 0; i < set->count; i++) {
        if (fit->fold == NULL || !fit->fold->held[i]) {
            session->images[session->training.examples++] = i;
        }
    }
    session->augmenter = augmenter_new(set, session->images, session->training.examples);
    network_initialize(&session->network, &session->random);
}

// All but the network.
static void session_free(Session *session) {
    augmenter_free(&session->augmenter);
    free(session->images);
    free(session->values);
    free(session->outputs);
    free(session->probabilities);
}

RateTest cnn_rate_test(const CnnFit *fit) {
    Session session;
    session_start(&session, fit);
    progress("testing learning rates");
    const RateTest test = rate_test(&session.network, &session.training);
    network_free(&session.network);
    session_free(&session);
    return test;
}

bool cnn_fit(CnnFit *fit) {
    for (size_t curve = 0; curve < CURVE_COUNT; curve++) {
        fit->curves[curve] = NEW(double, fit->plan->epochs);
    }
    if (fit->fold != NULL) {
        fit->fold->logits = NEW(float, fit->fold->trial_count * fit->set->classes.output_count);
    }
    Session session;
    session_start(&session, fit);
    const bool ok = network_train(&session.network, &session.training, NULL);
    fit->network = session.network;
    session_free(&session);
    return ok;
}

void cnn_fit_free(CnnFit *fit) {
    network_free(&fit->network);
    for (size_t curve = 0; curve < CURVE_COUNT; curve++) {
        free(fit->curves[curve]);
    }
}
