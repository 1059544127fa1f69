// Scores as loc-eval prints them.
#pragma once

#include "eval/score.h"

// A column for each score. `in_detail` adds confusions, calibration and devices.
void scorecard_table(const Score *scores, size_t count, bool in_detail, Buffer *out);
void scorecard_html(const Score *scores, size_t count, Buffer *out);
void scorecard_json(const Score *score, Buffer *out);
