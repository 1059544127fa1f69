// One table per stage drives parsing, --help and the options recorded in the head.
#pragma once

#include "base/buffer.h"

typedef struct {
    const char **items;
    size_t count;
} Words;

// Set exactly one target. What it holds before parsing is the default, which --help shows unless
// it lies outside the range (or is NaN or NULL); such a value stands for "not given".
typedef struct {
    const char *name;     // without the dashes
    const char *argument; // FILE, SECONDS...; none for a flag or a choice
    const char *help;
    char letter;
    bool unrecorded; // kept out of the head: paths, hosts and secrets

    bool *flag;
    int64_t *integer; // within lowest..highest
    double *number;   // within lowest..highest
    const char **text;
    Words *words; // the option may be repeated
    int *choice;  // an index into `choices`, which ends in NULL

    double lowest, highest;
    const char *const *choices;
} Option;

typedef struct {
    const char *name;
    const char *operands; // as the usage line shows them; NULL if it takes none
    const char *summary;
    const Option *options; // ends in {0}; may be NULL
    size_t required_operands;
    const char *output_help; // replaces the usual description of -o
} Command;

typedef struct {
    const char *output; // -o, which every stage has
    const char *const *operands;
    size_t operand_count;
} Arguments;

// Handles --help and --version, and exits with status 2 on bad usage.
Arguments options_parse(const Command *command, int argc, char **argv);
void options_pack(Buffer *out, const Command *command); // a map of the values in force
void options_free(const Command *command);

// In a pipeline only the first stage to fail speaks of it. True if that is this one.
bool claim_first_failure(void);
PRINTF_LIKE(1) _Noreturn void usage_error(const char *format, ...);
