// What every stage does: options, input, head, output, end and exit status.
//     Stage stage;
//     stage_start(&stage, &command, argc, argv);
//     const bool ok = stage_open_filter(&stage) && stage_write_head(&stage, NULL) &&
//                     stage_each(&stage, handle, &context);
//     return stage_finish(&stage, ok);
#pragma once

#include "base/output.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "stream/reader.h"

typedef enum {
    WRITES_STREAM,    // refused on a terminal; gets its end record from stage_finish()
    WRITES_RECORDING, // a stream whose -o file is new, written in place and synced
    WRITES_APPENDED,  // a recording that continues its -o file
    WRITES_BINARY,    // a sealed model or a picture; refused on a terminal
    WRITES_TEXT,
} Writes;

typedef struct {
    const Command *command;
    Arguments arguments;
    Reader reader;
    Output output;
    Buffer *out; // the output's buffer
    Writes writes;

    // Optional: answers whatever the stage has batched, before the reader drops those bytes.
    bool (*drain)(void *context);
    void *drain_context;
} Stage;

void stage_start(Stage *stage, const Command *command, int argc, char **argv);
const char *stage_take_operand(Stage *stage); // removes the first one, which is not an input
bool stage_open_output(Stage *stage, Writes writes);

// Opens the operands or stdin and reads the head. Open the output first. From here on output is
// flushed before a read that would block, and the first SIGINT waits for a piped input to end.
bool stage_open_input(Stage *stage);
bool stage_open_filter(Stage *stage); // WRITES_STREAM, then the input

// Sets the scale of the head from --metres-per-unit (NaN if not given); fails on a contradiction.
bool stage_set_scale(Stage *stage, double metres_per_unit);
#define METRES_PER_UNIT_OPTION(target)                                                             \
    {                                                                                              \
        "metres-per-unit", "SCALE", "metres in one unit of x, y and z (default 1)",                \
            .number = (target), .lowest = 1e-9, .highest = 1e9                                     \
    }
#define SEED_OPTION(target)                                                                        \
    { "seed", "N", "seed of the random choices", .integer = (target), .highest = UINT32_MAX }

// Writes the input's head, if any, plus this stage's step. `fitted` is one packed map, or NULL.
bool stage_write_head(Stage *stage, const Buffer *fitted);

// Calls `handle` on each record, which appends to stage->out. A failure gets the record's place.
typedef bool (*Handler)(Stage *stage, const Record *record, void *context);
bool stage_each(Stage *stage, Handler handle, void *context);

static inline bool stage_pass(Stage *stage, const Record *record) {
    buffer_append_text(stage->out, record->bytes);
    return true;
}

// Ends and closes the output or prints the failure; frees the stage; returns the exit status.
int stage_finish(Stage *stage, bool ok);
