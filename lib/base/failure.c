#include "base/failure.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINE_SIZE = 1024 };

static _Thread_local char message[LINE_SIZE];
static const char *program_name = "rssikit";
static _Atomic bool progress_shown;

#define FORMAT_INTO(line, format)                                                                  \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(line, LINE_SIZE, format, arguments);                                             \
        va_end(arguments);                                                                         \
    } while (0)

static void set_joined(const char *place, const char *cause) {
    char joined[2 * LINE_SIZE + 2];
    snprintf(joined, sizeof joined, "%s: %s", place, cause);
    failure_set("%s", joined);
}

void failure_set(const char *format, ...) {
    char line[LINE_SIZE] = ""; // an argument may be the current message
    FORMAT_INTO(line, format);
    memcpy(message, line, sizeof message);
}

void failure_set_errno(const char *format, ...) {
    const char *cause = strerror(errno);
    char place[LINE_SIZE];
    FORMAT_INTO(place, format);
    set_joined(place, cause);
}

void failure_add_place(const char *format, ...) {
    char place[LINE_SIZE];
    FORMAT_INTO(place, format);
    set_joined(place, message);
}

const char *failure_message(void) {
    return message;
}

void set_program_name(const char *name) {
    program_name = name;
}

void note(const char *format, ...) {
    char line[LINE_SIZE];
    FORMAT_INTO(line, format);
    text_make_printable(line, strlen(line));
    progress_end();
    fprintf(stderr, "%s: %s\n", program_name, line);
}

void progress(const char *format, ...) {
    if (!isatty(STDERR_FILENO)) {
        return;
    }
    char line[LINE_SIZE];
    FORMAT_INTO(line, format);
    text_make_printable(line, strlen(line));
    fprintf(stderr, "\r%s: %s\033[K", program_name, line);
    progress_shown = true;
}

void progress_end(void) {
    if (progress_shown) {
        fputs("\r\033[K", stderr);
        progress_shown = false;
    }
}
