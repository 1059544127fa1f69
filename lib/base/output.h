// Buffered output to stdout or a file. Append to `buffer`, then call output_commit().
#pragma once

#include "base/buffer.h"

#include <time.h>

typedef enum {
    OUTPUT_REPLACE,   // the file appears, whole, only at output_close()
    OUTPUT_RECORDING, // a new file, written in place and synced each second
    OUTPUT_APPENDING, // a recording that continues the file, if there is one
} OutputMode;

typedef struct {
    Buffer buffer;
    const char *name; // for messages; NULL unless open
    int descriptor;
    char *temporary; // renamed to `target` on success
    char *target;
    bool reports_closed_pipe; // as a failure, for a writer that must tidy up; else it stops at once
    bool syncs;
    time_t synced_at;
} Output;

// A NULL path or "-" is stdout.
bool output_open(Output *output, const char *path, OutputMode mode);
bool output_commit(Output *output); // writes once enough has gathered
bool output_flush(Output *output);
bool output_close(Output *output);

// Releases an output in any state. An unfinished replacement leaves the old file as it was.
void output_free(Output *output);

// Removes unfinished replacements. Safe in a signal handler.
void output_remove_temporaries(void);
