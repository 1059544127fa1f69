#include "base/buffer.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_extend(buffer, size + 1), size + 1, format, arguments);
    va_end(arguments);
    buffer->size--; // the NUL stays behind the text
}

static bool read_all(Buffer *buffer, int descriptor, size_t limit) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return fail_errno("cannot read");
    }
    const size_t start = buffer->size;
    size_t expected = (size_t)status.st_size;
    while (expected <= limit) {
        RESERVE(buffer->data, buffer->capacity, start + expected + READ_SIZE);
        const ssize_t got =
            read(descriptor, buffer->data + buffer->size, buffer->capacity - buffer->size);
        if (got <= 0) {
            return got == 0 || fail_errno("cannot read");
        }
        buffer->size += (size_t)got;
        expected = larger(expected, buffer->size - start);
    }
    return fail("larger than the limit of %zu bytes", limit);
}

bool buffer_read_file(Buffer *buffer, const char *path, size_t limit) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return fail_errno("%s", path);
    }
    const bool ok = read_all(buffer, descriptor, limit) || fail_at("%s", path);
    close(descriptor);
    return ok;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
