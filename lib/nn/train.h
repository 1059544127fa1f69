// The training loop. It keeps no global state, so each thread may train a network of its own.
#pragma once

#include "nn/adam.h"
#include "nn/loss.h"
#include "nn/pass.h"

typedef enum {
    SCHEDULE_CONSTANT,
    SCHEDULE_ONE_CYCLE, // the rates of PyTorch's OneCycleLR with its defaults; `rate` is the peak
} Schedule;

typedef struct {
    size_t examples, batch_size, epochs; // the last batch of an epoch may be short
    double rate, weight_decay;
    Schedule schedule;
    Random *random; // shuffles each epoch; NULL keeps the order

    // Writes every input value of these examples. Rows that are mostly zeros cost less.
    void (*fill)(void *context, const size_t *examples, size_t count, float *input);

    // Returns the loss of the batch just filled, and writes every column of the gradient.
    // `scored` covers the whole output with weight 1; copy it to narrow it.
    double (*loss)(void *context, const size_t *examples, const Scored *scored);

    // Optional, for progress and validation. Epochs count from 0. False stops the training.
    bool (*after_epoch)(void *context, size_t epoch, double loss);
    void *context;
} Training;

// Writes each epoch's mean loss to `history`, if given. Fails if the numbers overflow.
bool network_train(Network *network, const Training *training, double *history);

double scheduled_rate(Schedule schedule, double rate, size_t step, size_t steps);

// The loop's parts, for those who set each step's rate themselves.
typedef struct {
    const Training *training;
    Pass pass;
    Adam adam;
    size_t *order;
    size_t position; // in `order`; 0 between epochs
} Trainer;

void trainer_start(Trainer *trainer, Network *network, const Training *training);
double trainer_step(Trainer *trainer, double rate, size_t *batch); // returns the batch's loss
void trainer_free(Trainer *trainer);
