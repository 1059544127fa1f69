// Operands that are compared, not joined: each is a stream of its own, with a name.
#pragma once

#include "cli/stage.h"
#include "eval/score.h"

#define NAME_OPTION(target)                                                                        \
    {                                                                                              \
        "name", "NAME", "name of the next FILE, in order (default: its file name)",                \
            .words = (target)                                                                      \
    }

size_t input_count(const Stage *stage); // stdin counts as one

// Exits with a usage error if there are more names than inputs.
Text input_name(const Stage *stage, const Words *names, size_t index);

// Points the stage's reader at this input alone.
bool input_open(Stage *stage, size_t index);

// Scores every input. The caller frees `scores` with scores_free(), also after a failure.
bool score_inputs(Stage *stage, const Words *names, Score **scores);
void scores_free(Score *scores, size_t count);
