// The default network. It never sees the same scan twice, and answers with a belief over places.
#include "math/arrays.h"
#include "math/threads.h"
#include "train/augment.h"
#include "train/learners.h"
#include "train/net_lesson.h"

enum {
    BATCH = 128,
    ROUNDS = 20,
    FEW_INPUTS = 80, // a site with no more gets one narrow network, and does as well with it
    NARROW = 64,
    WIDE = 128,
    FEWEST_PLACES = 96,
    MOST_PLACES = 384,
};

#define FEWEST_STEPS 1400.0
#define STEPS_PER_CELL 2.5
#define MOST_WORK 7e6       // steps x inputs, which bounds the time on a site of very many anchors
#define REHEARSAL_SHARE 0.4 // of the steps
#define HILL_WIDTH 0.7F     // in pitches
#define POSITION_WEIGHT 10.0F
#define RATE 6e-3F
#define WEIGHT_DECAY 0.05F
#define FEATURE_NOISE 0.03F // of the largest feature, where there are no readings to disturb

typedef struct {
    NetLesson net;
    Augmenter augmenter;
    float *values, *spare;
    float *shares;
    float spots[3 * BATCH];
} Augmented;

// The target is a small hill around the true spot, within its area.
static void aim(const Augmented *augmented, const Sample *sample, float *shares) {
    const Places *places = &augmented->net.places;
    const bool spatial = augmented->net.lesson->survey->spatial;
    const float width = HILL_WIDTH * places->pitch;
    const float steepness = spatial ? -0.5F / (width * width) : 0;
    for (size_t i = 0; i < places->count; i++) {
        const float height = steepness * spot_squared_distance(places->spots[i], sample->spot);
        shares[i] = places->areas[i] == sample->area ? height : -1e30F;
    }
    floats_softmax(shares, shares, places->count);
}

static const float *features_of(Augmented *augmented, const Sample *sample) {
    const Survey *survey = augmented->net.lesson->survey;
    if (survey->frame.norm != NULL) {
        return survey_replay(survey, &sample->print, augmented->values, augmented->spare);
    }
    const float *features = survey_features(survey, sample->row);
    const float noise = FEATURE_NOISE / augmented->net.input.gain;
    for (size_t i = 0; i < survey->frame.width; i++) {
        augmented->values[i] =
            features[i] == 0 ? 0 : features[i] + noise * augmenter_normal(&augmented->augmenter);
    }
    return augmented->values;
}

static void fill(void *context, const size_t *examples, size_t count, float *input) {
    (void)examples;
    Augmented *augmented = context;
    const NetLesson *net = &augmented->net;
    const Frame *frame = &net->lesson->survey->frame;
    const size_t width = net_input_width(&net->input, frame);
    for (size_t i = 0; i < count; i++) {
        const Sample sample = augmenter_draw(&augmented->augmenter);
        net_input_fill(&net->input, frame, &sample.print, features_of(augmented, &sample),
                       input + i * width);
        memcpy(augmented->spots + i * net->coordinates, &sample.spot,
               net->coordinates * sizeof(float));
        aim(augmented, &sample, augmented->shares + i * net->places.count);
    }
}

static double loss(void *context, const size_t *examples, const Scored *scored) {
    (void)examples;
    const Augmented *augmented = context;
    Scored position = *scored;
    Scored places = *scored;
    position.count = places.first = augmented->net.coordinates;
    position.weight = POSITION_WEIGHT;
    places.count -= places.first;
    return loss_shares(&places, augmented->shares) +
           (position.count > 0 ? position.weight * loss_distance(&position, augmented->spots) : 0);
}

static void choose_places(NetLesson *net, size_t cell_count) {
    const Lesson *lesson = net->lesson;
    if (!lesson->survey->spatial) {
        for (size_t area = 0; area < lesson->survey->site.area_count; area++) {
            places_add(&net->places, (Spot){0}, area);
        }
        return;
    }
    const size_t limit = smaller(larger(FEWEST_PLACES, cell_count), MOST_PLACES);
    Cells cells;
    cells_form(&cells, lesson, CELLS_WITHIN_AREAS, limit);
    cells_to_places(&cells, true, limit, &net->places);
    free(places_sort(&net->places, &lesson->survey->site));
    cells_free(&cells);
}

static float gain_for(const Lesson *lesson) {
    float largest = 1e-30F;
    for (size_t i = 0; i < lesson->count; i++) {
        const float *features = survey_features(lesson->survey, lesson->rows[i]);
        for (size_t j = 0; j < lesson->survey->frame.width; j++) {
            largest = fabsf(features[j]) > largest ? fabsf(features[j]) : largest;
        }
    }
    return 1 / largest;
}

static size_t usual_steps(const NetLesson *net, size_t cell_count) {
    const double inputs = (double)net_input_width(&net->input, &net->lesson->survey->frame);
    const double steps = fmin(FEWEST_STEPS + STEPS_PER_CELL * (double)cell_count,
                              fmax(MOST_WORK / inputs, FEWEST_STEPS / 2));
    return (size_t)(net->lesson->is_rehearsal ? REHEARSAL_SHARE * steps : steps);
}

static bool fit(const Learner *learner, Lesson *lesson, Map *member) {
    const NetSettings *settings = learner->settings;
    const Survey *survey = lesson->survey;
    Augmented augmented = {{lesson,
                            {gain_for(lesson), survey->frame.norm != NULL},
                            survey->frame.width > FEW_INPUTS ? WIDE : NARROW,
                            .range = {1, 1, 1}}};
    NetLesson *net = &augmented.net;
    net->coordinates = survey->site.regresses ? site_dimensions(&survey->site) : 0;
    augmenter_start(&augmented.augmenter, lesson);
    const size_t cell_count = augmented.augmenter.cells->count;
    choose_places(net, cell_count);
    const size_t steps = usual_steps(net, cell_count);
    net->training = (Training){.examples = settings->epochs > 0 ? lesson->count
                                                                : divide_up(steps, ROUNDS) * BATCH,
                               .batch_size = BATCH,
                               .epochs = settings->epochs > 0 ? settings->epochs : ROUNDS,
                               .rate = settings->rate > 0 ? settings->rate : RATE,
                               .weight_decay = WEIGHT_DECAY,
                               .schedule = SCHEDULE_ONE_CYCLE,
                               .fill = fill,
                               .loss = loss};
    const size_t room = larger(survey->chain.widest, survey->frame.width);
    augmented.values = NEW(float, room);
    augmented.spare = NEW(float, room);
    augmented.shares = NEW(float, BATCH * net->places.count);
    const bool ok = net_lesson_run(net, member);
    free(augmented.values);
    free(augmented.spare);
    free(augmented.shares);
    augmenter_free(&augmented.augmenter);
    places_free(&net->places);
    return ok;
}

Learner augmented_net_learner(const NetSettings *settings, const Frame *frame) {
    return (Learner){"networks", &net_member,        fit,
                     settings,   .variant_count = 1, .copies = frame->width > FEW_INPUTS ? 2 : 1};
}
