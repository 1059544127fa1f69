#include "track/motion.h"

#include "math/arrays.h"
#include "stream/fix.h"

#include <math.h>
#include <pthread.h>

enum { PACES = 4, NORMALS = 4096, SCOUTS = 16 };

// Metres a second along one axis: lying still, a robot or a trolley, a stroll, a brisk walk.
static const double speeds[PACES] = {0.05, 0.3, 0.5, 1.1};

#define COURSE_LENGTH 2.5   // metres that one keeps a direction for
#define LONGEST_COURSE 20.0 // seconds
#define PACE_SECONDS 60.0   // that one keeps a pace for
#define LEAP_SECONDS 5000.0 // between moves that no pace explains
#define SCOUT_REACH 1.5F    // in deviations
#define WALL_LEAK 0.02F     // the survey may have missed a way
#define TAIL 6.0F           // degrees of freedom of a fix's error
#define MOST_MISFIT 7.5F    // of any one fix, so that it takes two to believe in a leap
#define SKETCH_TRUST 1.2
#define FIX_TRUST 2.0
#define BLUR 0.35F // of an outline, in spreads

static float normals[NORMALS + 2 * SWARM];

static void draw_normals(void) {
    Random random = random_seeded(0, 0);
    random_fill_normals(&random, normals, COUNT_OF(normals));
    for (size_t i = COUNT_OF(normals); i > 1; i--) {
        const size_t other = random_below(&random, i);
        const float kept = normals[other];
        normals[other] = normals[i - 1];
        normals[i - 1] = kept;
    }
}

// A run of the table, which is far quicker than computing each.
static const float *some_normals(Motion *motion) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, draw_normals);
    return normals + random_below(&motion->random, NORMALS);
}

static uint8_t any_pace(Motion *motion) {
    return (uint8_t)random_below(&motion->random, PACES);
}

static void scatter(Motion *motion, const Observation *fix, size_t first, size_t count,
                    float weight) {
    const float *normal = some_normals(motion), *speed = some_normals(motion);
    const float reach = SCOUT_REACH * (float)fix->deviation;
    for (size_t i = first; i < first + count; i++) {
        motion->paces[i] = any_pace(motion);
        motion->x[i] = (float)(fix->x - motion->origin_x) + reach * normal[i];
        motion->y[i] = (float)(fix->y - motion->origin_y) + reach * normal[SWARM + i];
        motion->speed_x[i] = (float)speeds[motion->paces[i]] * speed[i];
        motion->speed_y[i] = (float)speeds[motion->paces[i]] * speed[SWARM + i];
        motion->weights[i] = weight / (float)count;
    }
}

void motion_start(Motion *motion, const Observation *fix) {
    motion->origin_x = fix->x;
    motion->origin_y = fix->y;
    motion->random = random_seeded(0, 1);
    scatter(motion, fix, 0, SWARM, 1);
}

// Picks `count` of the swarm at even steps through its weights.
static void pick(const Motion *motion, float start, size_t count, uint16_t *picked) {
    float reached = motion->weights[0] * (float)count;
    for (size_t i = 0, from = 0; i < count; i++) {
        while (reached < (float)i + start && from + 1 < SWARM) {
            reached += motion->weights[++from] * (float)count;
        }
        picked[i] = (uint16_t)from;
    }
}

// The velocity is an Ornstein-Uhlenbeck process, which suits any length of time.
typedef struct {
    float kept, reach, speed_noise, place_noise;
} Stride;

static Stride stride_of(double speed, double seconds) {
    const double memory = fmin(COURSE_LENGTH / speed, LONGEST_COURSE);
    const double lost = -expm1(-seconds / memory), reach = memory * lost;
    return (Stride){(float)(1 - lost), (float)reach, (float)(speed * sqrt(lost * (2 - lost))),
                    (float)(speed * sqrt(memory * fmax(0, 2 * seconds - reach * (2 + lost))))};
}

// A sketch, placed in the frame of one swarm.
typedef struct {
    float left, top, scale, columns, rows;
    const uint8_t *squares;
} Window;

static Window window_on(const Motion *motion, const Observation *fix) {
    return (Window){(float)(fix->sketch.x - motion->origin_x),
                    (float)(fix->sketch.y - motion->origin_y),
                    fix->sketch.rows > 0 ? (float)(1 / fix->sketch.side) : 0,
                    (float)fix->sketch.columns,
                    (float)fix->sketch.rows,
                    fix->sketch.squares};
}

static uint8_t square_at(const Window *window, float x, float y) {
    const float column = (x - window->left) * window->scale,
                row = (y - window->top) * window->scale;
    return column >= 0 && column < window->columns && row >= 0 && row < window->rows
               ? window->squares[(int)row * (int)window->columns + (int)column]
               : UINT8_MAX - 1;
}

void motion_advance(Motion *motion, double seconds, const Observation *fix) {
    const Motion before = *motion;
    const Window window = window_on(motion, fix);
    const float *normal = some_normals(motion);
    const float leap = (float)-expm1(-seconds / LEAP_SECONDS);
    const uint64_t change = (uint64_t)(-expm1(-seconds / PACE_SECONDS) * UINT16_MAX);
    Stride strides[PACES];
    for (size_t pace = 0; pace < PACES; pace++) {
        strides[pace] = stride_of(speeds[pace], seconds);
    }
    uint16_t parents[SWARM - SCOUTS];
    pick(&before, (float)random_uniform(&motion->random), SWARM - SCOUTS, parents);
    for (size_t i = 0; i < SWARM - SCOUTS; i++) {
        const size_t from = parents[i];
        const uint64_t luck = random_bits(&motion->random);
        float speed_x = before.speed_x[from], speed_y = before.speed_y[from];
        uint8_t pace = before.paces[from];
        if ((luck & UINT16_MAX) < change) {
            const float *fresh = some_normals(motion);
            pace = any_pace(motion);
            speed_x = (float)speeds[pace] * fresh[0];
            speed_y = (float)speeds[pace] * fresh[1];
        }
        const Stride stride = strides[pace];
        const float x = before.x[from] + stride.reach * speed_x + stride.place_noise * normal[i];
        const float y =
            before.y[from] + stride.reach * speed_y + stride.place_noise * normal[SWARM + i];
        const bool bounces = square_at(&window, x, y) % 2 == 0 &&
                             square_at(&window, before.x[from], before.y[from]) % 2 == 1 &&
                             (float)(luck >> 48) > WALL_LEAK * UINT16_MAX;
        const float turn = bounces ? -1 : 1;
        motion->x[i] = bounces ? before.x[from] : x;
        motion->y[i] = bounces ? before.y[from] : y;
        motion->speed_x[i] = turn * stride.kept * speed_x + stride.speed_noise * normal[i];
        motion->speed_y[i] = turn * stride.kept * speed_y + stride.speed_noise * normal[SWARM + i];
        motion->paces[i] = pace;
        motion->weights[i] = (1 - leap) / (SWARM - SCOUTS);
    }
    scatter(motion, fix, SWARM - SCOUTS, SCOUTS, leap + 1e-9F);
}

void motion_observe(Motion *motion, const Observation *fix, double freshness) {
    const Window window = window_on(motion, fix);
    const double share = fix->sketch.rows > 0 ? fix->sketch.share : 0;
    const float sketch_weight = (float)(freshness * share * SKETCH_TRUST);
    const float fix_weight =
        (float)(freshness * (1 - share) * (share > 0 ? FIX_TRUST : 1)) * (TAIL + 2) / 2;
    const float x = (float)(fix->x - motion->origin_x), y = (float)(fix->y - motion->origin_y);
    const float sharpness = (float)(1 / (TAIL * fix->deviation * fix->deviation));
    float scores[SWARM], best = -INFINITY;
    for (size_t i = 0; i < SWARM; i++) {
        const float dx = motion->x[i] - x, dy = motion->y[i] - y;
        const float misfit =
            SKETCH_STEP * (float)(square_at(&window, motion->x[i], motion->y[i]) >> 1);
        scores[i] =
            -fix_weight * logf(1 + sharpness * (dx * dx + dy * dy)) - sketch_weight * misfit;
        best = scores[i] > best ? scores[i] : best;
    }
    for (size_t i = 0; i < SWARM; i++) {
        scores[i] = scores[i] > best - MOST_MISFIT ? scores[i] : best - MOST_MISFIT;
    }
    floats_softmax(scores, scores, SWARM);
    for (size_t i = 0; i < SWARM; i++) {
        motion->weights[i] *= scores[i];
    }
    floats_blend(motion->weights, 1 / floats_sum(motion->weights, SWARM), 0, motion->weights,
                 SWARM);
}

static Estimate centre_of(const Motion *motion, const float *weights) {
    static const float level[SWARM];
    const Cloud cloud = {motion->x, motion->y, level, weights, SWARM};
    float centre[3];
    const float spread = kernels->place->centre(&cloud, 0, 0, centre);
    return (Estimate){motion->origin_x + centre[0], motion->origin_y + centre[1], spread};
}

Outline motion_outline(const Motion *motion) {
    Outline outline = {motion->origin_x, motion->origin_y};
    uint16_t picked[OUTLINE_POINTS];
    pick(motion, 0.5F, OUTLINE_POINTS, picked);
    for (size_t i = 0; i < OUTLINE_POINTS; i++) {
        outline.x[i] = motion->x[picked[i]];
        outline.y[i] = motion->y[picked[i]];
    }
    outline.width = BLUR * (float)centre_of(motion, motion->weights).spread + 1e-3F;
    return outline;
}

Estimate motion_estimate(const Motion *motion, const Outline *other) {
    if (other == NULL || other->width == 0) {
        return centre_of(motion, motion->weights);
    }
    float weights[SWARM] = {0};
    const float sharpness = 1 / (6 * other->width * other->width);
    for (size_t point = 0; point < OUTLINE_POINTS; point++) {
        const float x = (float)(other->origin_x - motion->origin_x) + other->x[point];
        const float y = (float)(other->origin_y - motion->origin_y) + other->y[point];
        for (size_t i = 0; i < SWARM; i++) {
            const float dx = motion->x[i] - x, dy = motion->y[i] - y;
            const float near = 1 / (1 + sharpness * (dx * dx + dy * dy));
            weights[i] += motion->weights[i] * (near * near * near + 1e-9F);
        }
    }
    return centre_of(motion, weights);
}
