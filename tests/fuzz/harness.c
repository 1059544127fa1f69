#include "harness.h"

#include "stream/record.h"

#include <getopt.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ARGUMENT_LIMIT = 16, FILE_DESCRIPTOR = 100 };

static char file_path[] = "/proc/self/fd/100";
static size_t accepted;

void count_accepted(void) {
    accepted++;
}

__attribute__((destructor)) static void print_accepted(void) {
    fprintf(stderr, "accepted: %zu\n", accepted);
}

void require(bool holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "broken: %s (last failure: %s)\n", claim, failure_message());
        abort();
    }
}

void require_records(Text bytes) {
    Record record = {0};
    while (bytes.size > 0) {
        require(record_parse(&record, bytes) == PARSED, "what is written can be read");
        bytes = (Text){bytes.data + record.bytes.size, bytes.size - record.bytes.size};
    }
    record_free(&record);
}

static void require_printable(Text text) {
    char *shown = duplicate(text.data, text.size, 1);
    text_make_printable(shown, text.size);
    for (size_t i = 0; i < text.size; i++) {
        require(shown[i] == text.data[i] || text.data[i] == '\n', "text is safe on a terminal");
    }
    free(shown);
}

static void place_bytes(int descriptor, Text bytes) {
    const int file = memfd_create("fuzz", 0);
    require(pwrite(file, bytes.data, bytes.size, 0) == (ssize_t)bytes.size &&
                dup2(file, descriptor) == descriptor && close(file) == 0,
            "the harness can make a file");
}

void provide_file(Text bytes) {
    place_bytes(FILE_DESCRIPTOR, bytes);
}

static int call(Main *main, const char *words) {
    char *line = text_copy(text_of(words)), *argv[ARGUMENT_LIMIT] = {"stage"};
    int argc = 1;
    for (char *rest = line; rest != NULL && *rest != '\0'; argc++) {
        char *word = strsep(&rest, " ");
        argv[argc] = strcmp(word, "FILE") == 0 ? file_path : word;
    }
    optind = 0;
    const int status = main(argc, argv);
    free(line);
    return status;
}

bool run_stage(Main *main, const char *words, Text input, Buffer *output) {
    place_bytes(STDIN_FILENO, input);
    place_bytes(STDOUT_FILENO, text_of(""));
    const int written = dup(STDOUT_FILENO);
    char *messages = NULL;
    size_t size = 0;
    FILE *const console = stderr;
    stderr = open_memstream(&messages, &size);
    const int status = call(main, words);
    fclose(stderr);
    stderr = console;

    require(status == 0 || (status == 1 && size > 0), "a failure has status 1 and a message");
    require_printable((Text){messages, size});
    free(messages);
    dup2(written, STDOUT_FILENO); // the stage has closed it
    const size_t length = (size_t)lseek(written, 0, SEEK_END);
    output->size = 0;
    require(pread(written, buffer_extend(output, length), length, 0) == (ssize_t)length,
            "the harness can read the output");
    close(written);
    return status == 0;
}

bool run_filter(Main *main, const char *words, Text input, Buffer *output) {
    const bool ok = run_stage(main, words, input, output);
    require_records(buffer_text(output));
    return ok;
}

bool run_printer(Main *main, const char *words, Text input, Buffer *output) {
    const bool ok = run_stage(main, words, input, output);
    require_printable(buffer_text(output));
    return ok;
}
