// The steps of a head that lead to `features`, ready to replay on raw scans. Steps that only choose
// records or write labels, such as dedup, loc-avg and kmeans, are not part of it.
#pragma once

#include "steps/norm.h"
#include "stream/head.h"

enum { CHAIN_LIMIT = 8 };

// The first step reads the scan, and each later one the features before it.
typedef struct {
    Transform steps[CHAIN_LIMIT];
    size_t count;
    size_t width;  // of the last step's features
    size_t widest; // of any step's
    Norm *norm;    // the first step, if that is rssi-norm
} Chain;

// The fitted steps of the head that feed its features, first to last. Returns their number.
size_t chain_steps(const Head *head, const Value *steps[CHAIN_LIMIT]);

// Stops early at a step that does not fit the one before it, since another stage came between.
bool chain_load(Chain *chain, const Head *head);
void chain_free(Chain *chain);

// Takes rows of the first step's features in `values`, and returns the last step's, which are in
// `values` or in `spare`. Each has room for rows x widest. Safe from several threads at once.
float *chain_continue(const Chain *chain, size_t rows, float *values, float *spare);
