// The published network, trained the published way. It knows no floors or rooms, so a second one of
// the same shape names those.
#include "train/learners.h"
#include "train/net_lesson.h"

enum { HIDDEN = 64, BATCH = 32, EPOCHS = 150 };

#define RATE 1e-3

typedef struct {
    NetLesson net;
    float *inputs, *targets; // for each row of the lesson
} Classic;

static void fill(void *context, const size_t *examples, size_t count, float *input) {
    const Classic *classic = context;
    const size_t width = classic->net.lesson->survey->frame.width;
    for (size_t i = 0; i < count; i++) {
        memcpy(input + i * width, classic->inputs + examples[i] * width, width * sizeof *input);
    }
}

static double position_loss(void *context, const size_t *examples, const Scored *scored) {
    const Classic *classic = context;
    const size_t width = classic->net.coordinates;
    float targets[3 * BATCH];
    for (size_t i = 0; i < scored->rows; i++) {
        for (size_t axis = 0; axis < width; axis++) {
            targets[i * width + axis] = classic->targets[examples[i] * 3 + axis];
        }
    }
    return loss_distance(scored, targets);
}

static double area_loss(void *context, const size_t *examples, const Scored *scored) {
    const Classic *classic = context;
    size_t classes[BATCH];
    for (size_t i = 0; i < scored->rows; i++) {
        classes[i] = classic->net.lesson->rows[examples[i]]->area;
    }
    return loss_classes(scored, classes);
}

static bool run(Classic *classic, const Learner *learner, Lesson *lesson, Map *member) {
    const NetSettings *settings = learner->settings;
    const size_t width = lesson->survey->frame.width;
    classic->inputs = NEW(float, lesson->count *width);
    for (size_t i = 0; i < lesson->count; i++) {
        memcpy(classic->inputs + i * width, survey_features(lesson->survey, lesson->rows[i]),
               width * sizeof(float));
    }
    classic->net.lesson = lesson;
    classic->net.input.gain = 1;
    classic->net.hidden = HIDDEN;
    classic->net.training =
        (Training){lesson->count,
                   BATCH,
                   settings->epochs > 0 ? settings->epochs : EPOCHS,
                   .rate = settings->rate > 0 ? settings->rate : RATE,
                   .random = &lesson->random,
                   .fill = fill,
                   .loss = classic->targets != NULL ? position_loss : area_loss};
    const bool ok = net_lesson_run(&classic->net, member);
    places_free(&classic->net.places);
    free(classic->inputs);
    free(classic->targets);
    return ok;
}

static bool fit_position(const Learner *learner, Lesson *lesson, Map *member) {
    Classic classic = {.net.coordinates = site_dimensions(&lesson->survey->site),
                       .targets = NEW(float, 3 * lesson->count)};
    for (size_t i = 0; i < lesson->count; i++) {
        memcpy(classic.targets + 3 * i, &lesson->rows[i]->spot, sizeof(Spot));
    }
    for (size_t axis = 0; axis < 3; axis++) {
        float lowest = INFINITY;
        float highest = -INFINITY;
        for (size_t i = 0; i < lesson->count; i++) {
            lowest = fminf(lowest, classic.targets[3 * i + axis]);
            highest = fmaxf(highest, classic.targets[3 * i + axis]);
        }
        for (size_t i = 0; i < lesson->count; i++) {
            float *target = &classic.targets[3 * i + axis];
            *target = highest > lowest ? (*target - lowest) / (highest - lowest) : 0;
        }
        classic.net.lowest[axis] = lowest;
        classic.net.range[axis] = highest - lowest;
    }
    return run(&classic, learner, lesson, member);
}

static bool fit_areas(const Learner *learner, Lesson *lesson, Map *member) {
    const Site *site = &lesson->survey->site;
    Classic classic = {0};
    for (size_t area = 0; area < site->area_count; area++) {
        places_add(&classic.net.places, (Spot){0}, area);
    }
    pack_bool(map_key(member, "areas_only"), true);
    return run(&classic, learner, lesson, member);
}

Learner classic_position_learner(const NetSettings *settings) {
    return (Learner){"network", &net_member,        fit_position,
                     settings,  .variant_count = 1, .copies = 1};
}

Learner classic_area_learner(const NetSettings *settings) {
    return (Learner){"area network", &net_member,        fit_areas,
                     settings,       .variant_count = 1, .copies = 1};
}
