// What a stage does when it is told to stop.
#pragma once

#include <signal.h>
#include <stdbool.h>

// Fatal signals remove unfinished output first. While *draining is set, the first SIGINT is let
// pass, because the source is about to end the stream.
void handle_signals(const volatile sig_atomic_t *draining);

// Dies of the SIGINT that was let pass, if there was one.
void die_if_interrupted(void);

// For live sources: SIGINT, SIGTERM and SIGHUP ask the loop to end its stream, and interrupt
// poll() and sleeps. A second SIGINT kills.
void stop_on_signal(void);
bool stop_requested(void);
