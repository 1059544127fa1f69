// Adam with decoupled weight decay, as PyTorch's AdamW with its default betas and epsilon.
#pragma once

#include <stddef.h>

typedef struct {
    float *means, *variances;
    size_t count;
    double beta1_power, beta2_power;
} Adam;

void adam_start(Adam *adam, size_t count);
void adam_step(Adam *adam, float *parameters, const float *gradients, double rate,
               double weight_decay);
void adam_free(Adam *adam);
