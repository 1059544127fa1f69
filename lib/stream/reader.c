#include "stream/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 18 };

#define SALVAGE_HINT "a stage failed, or a recording was cut (rssi-select --salvage recovers it)"

bool reader_fail_here(const Reader *reader) {
    return fail_at("%s, record %zu", reader->name, reader->number);
}

static void close_input(Reader *reader) {
    if (reader->is_open && reader->descriptor != STDIN_FILENO) {
        close(reader->descriptor);
    }
    reader->is_open = false;
    reader->reads_pipe = false;
}

static bool open_next_input(Reader *reader) {
    const char *path = reader->path_count == 0 ? "-" : reader->paths[reader->next_path];
    const bool standard = strcmp(path, "-") == 0;
    reader->next_path++;
    reader->name = standard ? "standard input" : path;
    reader->descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    reader->is_open = reader->descriptor >= 0;
    struct stat status;
    if (!reader->is_open || fstat(reader->descriptor, &status) != 0) {
        return fail_errno("cannot read %s", reader->name);
    }
    if (isatty(reader->descriptor)) {
        return fail("%s is a terminal; name a file or pipe a stream in", reader->name);
    }
    reader->reads_pipe = !S_ISREG(status.st_mode);
    reader->at_end = reader->skipping = false;
    reader->number = reader->start = reader->buffer.size = 0;
    return true;
}

static bool read_more(Reader *reader) {
    struct pollfd input = {.fd = reader->descriptor, .events = POLLIN};
    const bool would_block = reader->reads_pipe && poll(&input, 1, 0) <= 0;
    if (reader->before_read != NULL && !reader->before_read(reader->context, would_block)) {
        return false;
    }
    Buffer *buffer = &reader->buffer;
    buffer->size -= reader->start;
    if (reader->start > 0) {
        memmove(buffer->data, buffer->data + reader->start, buffer->size);
    }
    reader->start = 0;
    RESERVE(buffer->data, buffer->capacity, buffer->size + READ_SIZE / 2);
    for (;;) {
        const ssize_t got =
            read(reader->descriptor, buffer->data + buffer->size, buffer->capacity - buffer->size);
        if (got >= 0) {
            buffer->size += (size_t)got;
            reader->at_end = got == 0;
            return true;
        }
        if (errno == EAGAIN) {
            poll(&input, 1, -1);
        } else if (errno != EINTR) {
            return fail_errno("cannot read %s", reader->name);
        }
    }
}

static bool fail_cut(Reader *reader, const char *cause) {
    if (reader->salvage) {
        reader->cut_count += !reader->skipping;
        return true;
    }
    reader->was_cut = true;
    return fail("%s: %s after record %zu; " SALVAGE_HINT, reader->name, cause, reader->number);
}

static bool fail_not_a_stream(const Reader *reader) {
    return fail("%s is not an rssikit stream; convert it with rssi-import", reader->name);
}

static bool finish_input(Reader *reader) {
    close_input(reader);
    if (reader->number == 0) {
        reader->was_cut = !reader->skipping;
        return reader->skipping
                   ? fail_not_a_stream(reader)
                   : fail("%s is empty; the stage that writes it may have failed", reader->name);
    }
    const bool ok = !reader->inside || fail_cut(reader, "the stream stops without its end");
    reader->inside = false;
    return ok;
}

// Salvage tries again one byte on; otherwise this is the failure.
static bool pass_damage(Reader *reader, Parse parse) {
    if (reader->salvage || parse == PARSE_SHORT) {
        const bool ok = fail_cut(reader, "a record is torn");
        reader->skipping = true;
        reader->start++;
        return ok;
    }
    const uint8_t tag = (uint8_t)reader->buffer.data[reader->start];
    if (reader->number == 0 && (tag & 0xF0) != 0x80 && tag != 0xDE && tag != 0xDF && tag != 0xC1) {
        return fail_not_a_stream(reader);
    }
    if (tag == 0) { // what a file system leaves after a power cut
        return fail_cut(reader, "the data turns to zeros");
    }
    reader->number++;
    return reader_fail_here(reader);
}

// Sets *found, unless all the inputs are at their end.
static bool parse_next(Reader *reader, bool *found) {
    for (;;) {
        if (!reader->is_open) {
            if (reader->next_path >= larger(reader->path_count, 1)) {
                return true;
            }
            if (!open_next_input(reader)) {
                return false;
            }
        }
        const size_t left = reader->buffer.size - reader->start;
        const Parse parse =
            left == 0
                ? PARSE_SHORT
                : record_parse(&reader->record, (Text){reader->buffer.data + reader->start, left});
        if (parse == PARSED && !(reader->skipping && reader->record.type == RECORD_OTHER)) {
            reader->start += reader->record.bytes.size;
            reader->number++;
            *found = true;
            return true;
        }
        const bool ok = parse == PARSE_SHORT && !reader->at_end ? read_more(reader)
                        : left == 0                             ? finish_input(reader)
                                                                : pass_damage(reader, parse);
        if (!ok) {
            return false;
        }
    }
}

static bool take_head(Reader *reader) {
    if (reader->inside && !fail_cut(reader, "a new head comes before the end of the last")) {
        return false;
    }
    reader->inside = true;
    if (!reader->started) {
        return head_parse(&reader->head, reader->record.bytes) || reader_fail_here(reader);
    }
    Head other = {0};
    const bool ok =
        head_parse(&other, reader->record.bytes) && head_check_agrees(&reader->head, &other);
    head_free(&other);
    return ok || reader_fail_here(reader);
}

static bool check_framing(Reader *reader) {
    if (reader->record.type == RECORD_HEAD) {
        return take_head(reader);
    }
    if (reader->record.type == RECORD_END) {
        const bool was_inside = reader->inside;
        reader->inside = false;
        if (!was_inside && !reader->salvage) {
            failure_set("an end with no head; the start of the stream is missing");
            return reader_fail_here(reader);
        }
        return true;
    }
    return reader->inside || head_check_agrees(&reader->head, &(Head){0}) ||
           reader_fail_here(reader);
}

static bool advance(Reader *reader) {
    bool found = false;
    reader->failed = !parse_next(reader, &found) || (found && !check_framing(reader));
    reader->started = true;
    reader->skipping = false;
    return found && !reader->failed;
}

static bool holds_data(const Reader *reader) {
    return reader->record.type != RECORD_HEAD && reader->record.type != RECORD_END;
}

bool reader_open(Reader *reader, const char *const *paths, size_t count) {
    reader->paths = paths;
    reader->path_count = count;
    RESERVE(reader->buffer.data, reader->buffer.capacity, READ_SIZE);
    reader->pending = advance(reader) && holds_data(reader);
    return !reader->failed;
}

bool reader_next(Reader *reader, const Record **record) {
    *record = &reader->record;
    if (reader->pending) {
        reader->pending = false;
        return true;
    }
    while (!reader->failed && advance(reader)) {
        if (holds_data(reader)) {
            return true;
        }
    }
    return false;
}

void reader_free(Reader *reader) {
    close_input(reader);
    head_free(&reader->head);
    buffer_free(&reader->buffer);
    record_free(&reader->record);
}
