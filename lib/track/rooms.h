// Which area a device is in, from noisy beliefs: a hidden Markov model that keeps only the few
// likeliest areas.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ODDS_LIMIT = 8 };

// A zeroed Odds finds every area equally likely. Otherwise each unlisted one has the odds 1.
typedef struct {
    uint32_t areas[ODDS_LIMIT]; // likeliest first
    float odds[ODDS_LIMIT];
    size_t count;
} Odds;

void odds_add(Odds *odds, uint32_t area, float value); // to what it has, if listed
float odds_of(const Odds *odds, uint32_t area);

// The share of belief in an area, as if only a few were unlisted.
double odds_share(const Odds *odds, uint32_t area);

// Lets the device move for so long.
void odds_advance(Odds *odds, double seconds);

// `belief` times `evidence` to the power of `weight`.
Odds odds_join(const Odds *belief, const Odds *evidence, double weight);
