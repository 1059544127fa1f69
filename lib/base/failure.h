// Errors and notes. A function that can fail returns false after calling fail(); callers add the
// place with fail_at(), and only the command-line layer prints the line and exits.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

PRINTF_LIKE(1) void failure_set(const char *format, ...);
PRINTF_LIKE(1) void failure_set_errno(const char *format, ...);
PRINTF_LIKE(1) void failure_add_place(const char *format, ...);
const char *failure_message(void);

// Macros, so that the compiler and the analyser see the false. Write "cause; remedy".
#define fail(...) (failure_set(__VA_ARGS__), false)
#define fail_errno(...) (failure_set_errno(__VA_ARGS__), false)
#define fail_at(...) (failure_add_place(__VA_ARGS__), false)

void set_program_name(const char *name);

// One line on stderr after the program's name. Control characters are shown as '?'.
PRINTF_LIKE(1) void note(const char *format, ...);

// Redraws one status line if stderr is a terminal. The next note or progress_end() erases it.
PRINTF_LIKE(1) void progress(const char *format, ...);
void progress_end(void);
