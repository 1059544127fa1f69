#include "radio/port.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 14, WRITE_PATIENCE_MS = 2000 };

static const double STALL = 0.1; // seconds without a byte, after which a partial frame is noise

// Likeliest first, for the search after a wrong guess.
static const struct {
    int64_t baud;
    speed_t speed;
} rates[] = {
    {9600, B9600},     {115200, B115200}, {57600, B57600},   {38400, B38400},
    {19200, B19200},   {4800, B4800},     {2400, B2400},     {1200, B1200},
    {230400, B230400}, {460800, B460800}, {921600, B921600},
};

size_t baud_rate_count(void) {
    return COUNT_OF(rates);
}

int64_t baud_rate(size_t index) {
    return rates[index].baud;
}

static bool fail_to_open(const char *path) {
    switch (errno) {
    case EACCES:
    case EPERM:
        return fail("no permission to open %s; for a port, join the group that owns it (often "
                    "dialout) and log in again",
                    path);
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return fail("%s is not there; plug the adapter in, and look for its name in "
                    "/dev/serial/by-id",
                    path);
    default:
        return fail_errno("cannot open %s", path);
    }
}

static bool fail_in_use(const Port *port) {
    if (port->is_serial && (errno == EIO || errno == ENXIO || errno == ENODEV)) {
        return fail("%s went away, as when the adapter is unplugged; plug it in and start again",
                    port->path);
    }
    return fail_errno("cannot use %s", port->path);
}

bool port_set_baud(Port *port, int64_t baud) {
    size_t index = 0;
    while (index < COUNT_OF(rates) && rates[index].baud != baud) {
        index++;
    }
    if (index == COUNT_OF(rates)) {
        return fail("%lld is not a standard baud rate; try 9600 or 115200", (long long)baud);
    }
    struct termios line;
    if (tcgetattr(port->descriptor, &line) != 0) {
        return fail_in_use(port);
    }
    cfmakeraw(&line);
    line.c_iflag &= ~(tcflag_t)(IXOFF | IXANY); // every Digi address holds an XOFF
    line.c_cflag = (line.c_cflag & ~(tcflag_t)(CSTOPB | CRTSCTS)) | CLOCAL | CREAD;
    cfsetspeed(&line, rates[index].speed);
    port->decoder.input.size = port->decoder.start = 0;
    return tcsetattr(port->descriptor, TCSAFLUSH, &line) == 0 || fail_in_use(port);
}

bool port_open(Port *port) {
    struct stat status;
    const bool is_stdin = strcmp(port->path, "-") == 0;
    const bool is_device = !is_stdin && stat(port->path, &status) == 0 && S_ISCHR(status.st_mode);
    const int flags = (is_device ? O_RDWR | O_NONBLOCK : O_RDONLY) | O_NOCTTY | O_CLOEXEC;
    port->descriptor = is_stdin ? dup(STDIN_FILENO) : open(port->path, flags);
    if (port->descriptor < 0) {
        return fail_to_open(port->path);
    }
    port->is_open = true;
    port->is_serial = isatty(port->descriptor);
    if (!port->is_serial) {
        return true;
    }
    if (is_stdin) {
        return fail("standard input is a terminal; name the port or a file");
    }
    if (flock(port->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return fail("%s is in use; stop the other program that has it", port->path);
    }
    return port_set_baud(port, port->baud);
}

bool port_write(Port *port, Text bytes) {
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t written = write(port->descriptor, bytes.data + done, bytes.size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EAGAIN && errno != EINTR) {
            return fail_in_use(port);
        } else if (poll(&(struct pollfd){port->descriptor, POLLOUT, 0}, 1, WRITE_PATIENCE_MS) ==
                   0) {
            return fail("%s takes no more bytes; unplug the adapter and plug it in again",
                        port->path);
        }
    }
    return true;
}

Wait port_read(Port *port, double deadline) {
    while (!port->is_at_end) {
        const double allowed = port->before_wait ? port->before_wait(port->context) : INFINITY;
        if (allowed < 0) {
            return WAIT_GIVEN_UP;
        }
        const int timeout = poll_milliseconds(fmin(allowed, deadline - steady_time()));
        if (poll(&(struct pollfd){port->descriptor, POLLIN, 0}, 1, timeout) <= 0) {
            if (steady_time() >= deadline) {
                break;
            }
            continue;
        }
        char bytes[READ_SIZE];
        const ssize_t size = read(port->descriptor, bytes, sizeof bytes);
        if (size > 0) {
            buffer_append(&port->decoder.input, bytes, (size_t)size);
            port->last_byte_at = steady_time();
            return WAIT_DONE;
        }
        errno = size == 0 ? EIO : errno; // a port has no end unless it is gone
        if (size == 0 && !port->is_serial) {
            port->is_at_end = true;
        } else if (errno != EAGAIN && errno != EINTR) {
            (void)fail_in_use(port);
            return WAIT_FAILED;
        }
    }
    return WAIT_TIMED_OUT;
}

Wait port_next_frame(Port *port, double deadline, Frame *frame) {
    bool is_stalled = port->is_at_end, is_late = false;
    while (!decoder_next(&port->decoder, frame, is_stalled)) {
        if (is_late || port->is_at_end) {
            return WAIT_TIMED_OUT;
        }
        const bool may_stall = port->is_serial && decoder_has_partial(&port->decoder);
        const double stall_at = may_stall ? port->last_byte_at + STALL : INFINITY;
        is_late = steady_time() >= deadline; // one last read, so that a slow host misses nothing
        const Wait wait = port_read(port, fmin(deadline, stall_at));
        if (wait_is_fatal(wait)) {
            return wait;
        }
        is_stalled = port->is_at_end || (wait == WAIT_TIMED_OUT && steady_time() >= stall_at);
    }
    return WAIT_DONE;
}

void port_close(Port *port) {
    if (port->is_open) {
        close(port->descriptor);
    }
    buffer_free(&port->decoder.input);
    port->is_open = false;
}
