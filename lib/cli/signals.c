#include "cli/signals.h"

#include "base/output.h"

static const volatile sig_atomic_t *is_draining;
static volatile sig_atomic_t interrupted, stopping;

static void die_by(int number) {
    output_remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

static void on_fatal_signal(int number) {
    if (number == SIGINT && !interrupted && *is_draining) {
        interrupted = true;
    } else {
        die_by(number);
    }
}

static void on_stop_signal(int number) {
    if (number == SIGINT && interrupted) {
        die_by(number);
    }
    interrupted |= number == SIGINT;
    stopping = true;
}

void handle_signals(const volatile sig_atomic_t *draining) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESTART};
    is_draining = draining;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited;
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &action, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); // a size limit is then a write error like a full disk
    atexit(output_remove_temporaries);
}

void die_if_interrupted(void) {
    if (interrupted) {
        die_by(SIGINT);
    }
}

void stop_on_signal(void) {
    const struct sigaction action = {.sa_handler = on_stop_signal};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) { // nohup
        sigaction(SIGHUP, &action, NULL);
    }
}

bool stop_requested(void) {
    return stopping;
}
