// Reads a stream from files or stdin and enforces its contract:
//     const Record *record;
//     while (reader_next(reader, &record)) { ... }
//     return reader_succeeded(reader);
#pragma once

#include "stream/head.h"
#include "stream/record.h"

#include <signal.h>

// Runs before each read(2), after which the bytes of earlier records are gone.
typedef bool (*BeforeRead)(void *context, bool would_block);

// Zero it and set the options before reader_open().
typedef struct {
    bool salvage; // keep the whole records of a cut stream instead of failing
    BeforeRead before_read;
    void *context;

    Head head;        // the first one; later ones must agree with it
    size_t cut_count; // cuts passed over by salvage

    const char *const *paths;
    size_t path_count, next_path;
    const char *name;
    int descriptor;
    bool is_open, at_end;
    volatile sig_atomic_t reads_pipe; // a writer may still send more
    Buffer buffer;
    size_t start;
    size_t number; // of the current record in its file, from 1
    Record record;
    bool started, pending, inside, skipping, failed;
    bool was_cut; // the failure is an earlier stage's
} Reader;

// Reads up to the first record, so that `head` is known. No paths, or "-", mean stdin.
bool reader_open(Reader *reader, const char *const *paths, size_t count);

// Yields every record but head and end. The record lasts until the next call.
bool reader_next(Reader *reader, const Record **record);

static inline bool reader_succeeded(const Reader *reader) {
    return !reader->failed;
}

// Puts the file and record number before the current failure, and returns false.
bool reader_fail_here(const Reader *reader);
void reader_free(Reader *reader);
