#include "ingest/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

static bool read_bytes(Source *source, Buffer *into) {
    RESERVE(into->data, into->capacity, into->size + READ_SIZE);
    if (source->descriptor < 0) {
        const size_t size = smaller(source->memory.size, READ_SIZE);
        buffer_append(into, source->memory.data, size);
        source->memory = text_after(source->memory, size);
        source->ended = size == 0;
        return true;
    }
    struct pollfd input = {.fd = source->descriptor, .events = POLLIN};
    if (source->before_read != NULL &&
        !source->before_read(source->context, poll(&input, 1, 0) <= 0)) {
        return false;
    }
    const ssize_t got = read(source->descriptor, into->data + into->size, READ_SIZE);
    if (got < 0) {
        return errno == EINTR || fail_errno("cannot read");
    }
    into->size += (size_t)got;
    source->ended = got == 0;
    return true;
}

static bool decode(Source *source) {
    Buffer *raw = &source->undecoded;
    char *in = raw->data;
    size_t room = 2 * raw->size;
    char *out = buffer_extend(&source->buffer, room);
    const bool whole = iconv(source->from_utf16, &in, &raw->size, &out, &room) != SIZE_MAX;
    const bool ok = whole || (errno == EINVAL && !source->ended);
    source->buffer.size -= room;
    memmove(raw->data, in, raw->size);
    return ok || fail("damaged UTF-16; save the file as UTF-8");
}

static void terminate(Buffer *buffer) {
    *buffer_extend(buffer, 1) = '\0';
    buffer->size--;
}

bool source_more(Source *source) {
    if (source->ended || source->failed) {
        return false;
    }
    const Text kept = source_ahead(source, &source->cursor);
    if (kept.data != source->buffer.data) {
        memmove(source->buffer.data, kept.data, kept.size);
    }
    source->buffer.size = kept.size;
    source->base = source->cursor.at;
    if (kept.size > RECORD_SIZE_LIMIT) {
        source->failed = !fail("a line or record is larger than the limit of %d MiB; split it",
                               RECORD_SIZE_LIMIT >> 20);
    } else if (source->from_utf16 != NULL) {
        source->failed = !(read_bytes(source, &source->undecoded) && decode(source));
    } else {
        source->failed = !read_bytes(source, &source->buffer);
    }
    terminate(&source->buffer);
    return !source->ended && !source->failed;
}

static bool obey_byte_order_mark(Source *source) {
    terminate(&source->buffer);
    while (source->buffer.size < 3 && source_more(source)) {
    }
    const Text start = buffer_text(&source->buffer);
    if (starts_with(start, "\xFF\xFE") || starts_with(start, "\xFE\xFF")) {
        iconv_t decoder = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)decoder == -1) {
            return fail_errno("cannot decode UTF-16");
        }
        source->from_utf16 = decoder;
        source->undecoded = source->buffer;
        source->buffer = (Buffer){0};
        source->failed = !decode(source);
        terminate(&source->buffer);
    } else if (starts_with(start, "\xEF\xBB\xBF")) {
        source->cursor.at = 3;
    }
    return !source->failed;
}

bool source_open(Source *source, const char *path) {
    const bool is_stdin = strcmp(path, "-") == 0;
    source->name = is_stdin ? "stdin" : path;
    source->descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0) {
        return fail_errno("%s", path);
    }
    struct stat status;
    if (source->reads_pipe != NULL) {
        *source->reads_pipe = fstat(source->descriptor, &status) == 0 && !S_ISREG(status.st_mode);
    }
    return obey_byte_order_mark(source) || source_fail_here(source);
}

bool source_open_memory(Source *source, Text bytes) {
    source->name = "input";
    source->descriptor = -1;
    source->memory = bytes;
    return obey_byte_order_mark(source) || source_fail_here(source);
}

void source_free(Source *source) {
    if (source->descriptor > STDIN_FILENO) {
        close(source->descriptor);
    }
    if (source->from_utf16 != NULL) {
        iconv_close(source->from_utf16);
    }
    buffer_free(&source->buffer);
    buffer_free(&source->undecoded);
}

bool source_line(Source *source, Bookmark *cursor, Text *line) {
    Text ahead = source_ahead(source, cursor);
    size_t size = 0;
    for (bool more = true; more;) {
        if (cursor->after_return && ahead.size > 0) {
            cursor->after_return = false;
            cursor->at += ahead.data[0] == '\n';
            ahead = source_ahead(source, cursor);
        }
        size += strcspn(ahead.data + size, "\r\n");
        if (size == ahead.size) {
            more = source_more(source);
            ahead = source_ahead(source, cursor);
        } else if (ahead.data[size] == '\0') {
            size++;
        } else {
            break;
        }
    }
    if (ahead.size == 0 || source->failed) {
        return false;
    }
    *line = (Text){ahead.data, size};
    cursor->after_return = ahead.data[size] == '\r';
    cursor->at += smaller(size + 1, ahead.size);
    cursor->line++;
    return true;
}

bool source_fail_here(const Source *source) {
    if (source->cursor.line == 0) {
        return fail_at("%s", source->name);
    }
    return fail_at("%s, line %zu", source->name, source->cursor.line);
}
