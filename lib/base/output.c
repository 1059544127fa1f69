#include "base/output.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITE_SIZE = 1 << 16, PIPE_SIZE = 1 << 19, TRACKED_TEMPORARIES = 4 };

static const char *volatile temporaries[TRACKED_TEMPORARIES];

static void retrack(const char *from, const char *to) {
    for (size_t i = 0; i < TRACKED_TEMPORARIES; i++) {
        if (temporaries[i] == from) {
            temporaries[i] = to;
            return;
        }
    }
}

void output_remove_temporaries(void) {
    for (size_t i = 0; i < TRACKED_TEMPORARIES; i++) {
        const char *path = temporaries[i];
        if (path != NULL) {
            unlink(path);
        }
    }
}

static mode_t new_file_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_replacement(Output *output, const char *path, const struct stat *existing) {
    if (existing != NULL && access(path, W_OK) != 0) {
        return -1;
    }
    output->target = existing != NULL ? realpath(path, NULL) : text_copy(text_of(path));
    if (output->target == NULL) {
        return -1;
    }
    Buffer name = {0};
    buffer_printf(&name, "%s.part-XXXXXX", output->target);
    const int descriptor = mkostemp(name.data, O_CLOEXEC);
    if (descriptor < 0) {
        buffer_free(&name);
        return -1;
    }
    output->temporary = name.data;
    retrack(NULL, output->temporary);
    fchmod(descriptor, existing != NULL ? existing->st_mode & 0777 : new_file_mode());
    return descriptor;
}

// Makes a new file's name outlast a power cut, where the file system can.
static void sync_directory_of(const char *path) {
    char *copy = text_copy(text_of(path));
    const int directory = open(dirname(copy), O_RDONLY | O_CLOEXEC);
    if (directory >= 0) {
        fsync(directory);
        close(directory);
    }
    free(copy);
}

static int open_path(Output *output, const char *path, OutputMode mode) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        return open(path, O_WRONLY | O_CLOEXEC);
    }
    if (mode == OUTPUT_REPLACE) {
        return open_replacement(output, path, exists ? &status : NULL);
    }
    output->syncs = true;
    const int flags = mode == OUTPUT_APPENDING ? O_APPEND : O_EXCL;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (descriptor >= 0) {
        sync_directory_of(path);
    }
    return descriptor;
}

bool output_open(Output *output, const char *path, OutputMode mode) {
    const bool standard = path == NULL || strcmp(path, "-") == 0;
    output->descriptor = standard ? STDOUT_FILENO : open_path(output, path, mode);
    if (output->descriptor < 0) {
        return errno == EEXIST
                   ? fail("%s exists, and a recording never replaces a file; name another", path)
                   : fail_errno("cannot write %s", path);
    }
    output->name = standard ? "standard output" : path;
    fcntl(output->descriptor, F_SETPIPE_SZ, PIPE_SIZE); // fewer switches between stages
    return true;
}

bool output_flush(Output *output) {
    const size_t size = output->buffer.size;
    output->buffer.size = 0;
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(output->descriptor, output->buffer.data + done, size - done);
        if (written < 0 && errno == EPIPE && !output->reports_closed_pipe) {
            // The parent left SIGPIPE ignored. Stop as quietly as the signal would have.
            output_remove_temporaries();
            _exit(128 + SIGPIPE);
        }
        if (written < 0 && errno != EINTR) {
            return fail_errno("cannot write %s", output->name);
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    // time() lags by a few milliseconds, and would miss a tick written just after the second.
    if (output->syncs && size > 0 && (time_t)unix_time() != output->synced_at) {
        output->synced_at = (time_t)unix_time();
        return fdatasync(output->descriptor) == 0 || fail_errno("cannot write %s", output->name);
    }
    return true;
}

bool output_commit(Output *output) {
    return output->buffer.size < WRITE_SIZE || output_flush(output);
}

static void forget_temporary(Output *output) {
    retrack(output->temporary, NULL);
    free(output->temporary);
    output->temporary = NULL;
}

bool output_close(Output *output) {
    if (!output_flush(output)) {
        return false;
    }
    const char *name = output->name;
    if ((output->syncs || output->temporary != NULL) && fdatasync(output->descriptor) != 0) {
        return fail_errno("cannot write %s", name);
    }
    output->name = NULL;
    if (close(output->descriptor) != 0 ||
        (output->temporary != NULL && rename(output->temporary, output->target) != 0)) {
        return fail_errno("cannot write %s", name);
    }
    forget_temporary(output);
    return true;
}

void output_free(Output *output) {
    if (output->name != NULL && output->descriptor != STDOUT_FILENO) {
        close(output->descriptor);
    }
    if (output->temporary != NULL) {
        unlink(output->temporary);
    }
    forget_temporary(output);
    free(output->target);
    buffer_free(&output->buffer);
    *output = (Output){0};
}
