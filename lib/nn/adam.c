#include "nn/adam.h"

#include "math/kernels.h"
#include "math/threads.h"

#include <math.h>

#define BETA1 0.9
#define BETA2 0.999
#define EPSILON 1e-8F

enum { PART = 1 << 15 };

typedef struct {
    const Adam *adam;
    AdamStep step;
    float *parameters;
    const float *gradients;
} Job;

void adam_start(Adam *adam, size_t count) {
    *adam = (Adam){allocate_aligned(count, sizeof(float)), allocate_aligned(count, sizeof(float)),
                   count, 1, 1};
}

static void update_part(void *context, size_t index) {
    const Job *job = context;
    const size_t at = index * PART;
    kernels->array->adam(&job->step, job->gradients + at, job->adam->means + at,
                         job->adam->variances + at, job->parameters + at,
                         smaller(PART, job->adam->count - at));
}

static double decayed(double power, double beta) {
    return power > 1e-30 ? power * beta : 0; // stops short of the denormals
}

void adam_step(Adam *adam, float *parameters, const float *gradients, double rate,
               double weight_decay) {
    adam->beta1_power = decayed(adam->beta1_power, BETA1);
    adam->beta2_power = decayed(adam->beta2_power, BETA2);
    Job job = {adam,
               {.shrink = (float)(1 - rate * weight_decay),
                .beta1 = (float)BETA1,
                .beta2 = (float)BETA2,
                .step_size = (float)(rate / (1 - adam->beta1_power)),
                .variance_scale = (float)(1 / sqrt(1 - adam->beta2_power)),
                .epsilon = EPSILON},
               .gradients = gradients};
    job.parameters = parameters;
    parallel_for(divide_up(adam->count, PART), update_part, &job);
}

void adam_free(Adam *adam) {
    free(adam->means);
    free(adam->variances);
    *adam = (Adam){0};
}
