#include "radio/capture.h"

#include <signal.h>

enum { RESTORE_PASSES = 3, SILENT_POLLS = 6, DISCOVERY_LIMIT = 1024 };

static const double DISCOVERY_INTERVAL = 60; // seconds

// Requests must get through even when replies do not.
static Wait raise_local_power(Capture *capture) {
    uint64_t power = 0;
    capture->module.was_reset = false;
    const Wait wait = module_command(&capture->module, "PL", AT_READ, &power);
    if (wait != WAIT_DONE || power == HIGHEST_POWER) {
        return wait;
    }
    capture->local_power = power;
    capture->changed_local_power = true;
    return module_command(&capture->module, "PL", HIGHEST_POWER, &power);
}

static void add_found(void *context, uint64_t address) {
    Anchors *anchors = context;
    if (anchors->count < DISCOVERY_LIMIT && address > 0xFFFF) {
        anchors_add(anchors, address);
    }
}

static int compare_addresses(const void *first, const void *second) {
    const Anchor *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

// It is repeated, because an anchor may be out of range where a walk begins.
static Wait discover(Capture *capture) {
    Anchors *anchors = &capture->anchors;
    const size_t known = anchors->count;
    const Wait wait = module_discover(&capture->module, add_found, anchors);
    capture->discovery_at = steady_time() + DISCOVERY_INTERVAL;
    if (wait == WAIT_DONE && anchors->count == 0) {
        failure_set("no anchor answered discovery; check that they are on and share the module's "
                    "firmware, ID and CH, or list them with --anchor");
        return WAIT_FAILED;
    }
    if (anchors->count > known) {
        qsort(anchors->items + known, anchors->count - known, sizeof(Anchor), compare_addresses);
        note("discovered %zu%s anchors", anchors->count - known, known > 0 ? " more" : "");
    }
    return wait;
}

// A faint anchor is often lost at low power, so only the highest level tells a dead one.
static void watch_health(const Capture *capture, Anchor *anchor, int power) {
    bool is_highest = true;
    for (size_t i = 0; i < capture->power_count; i++) {
        is_highest &= capture->powers[i] <= power;
    }
    const bool is_silent = anchor->is_silent ? anchor->lost_in_a_row > 0
                                             : is_highest && anchor->lost_in_a_row >= SILENT_POLLS;
    if (is_silent != anchor->is_silent && throttle_allows(&anchor->reports)) {
        note("anchor %s %s", anchor->name,
             is_silent ? "does not answer; it is off or out of range" : "answers again");
    }
    anchor->is_silent = is_silent;
}

static Wait poll_round(Capture *capture, int power) {
    Wait wait = capture->module.was_reset ? raise_local_power(capture) : WAIT_DONE;
    label_set_number(&capture->labels, FIELD_POWER, power);
    for (size_t i = 0; i < capture->anchors.count && wait == WAIT_DONE; i++) {
        Anchor *anchor = &capture->anchors.items[i];
        double dbm = 0;
        wait = pulse_is_over(&capture->pulse)
                   ? WAIT_GIVEN_UP
                   : anchor_poll(&capture->anchors, anchor, &capture->module, power, &dbm);
        if (wait == WAIT_DONE) {
            capture_write(capture, anchor->name, dbm);
            watch_health(capture, anchor, power);
        }
    }
    return wait;
}

static Wait poll_series(Capture *capture) {
    Wait wait = WAIT_DONE;
    for (size_t i = 0; i < capture->power_count; i++) {
        for (int64_t round = 0; round < capture->readings && wait == WAIT_DONE; round++) {
            wait = poll_round(capture, capture->powers[i]);
        }
    }
    return wait;
}

static Wait poll_until_stopped(Capture *capture) {
    Wait wait = raise_local_power(capture);
    for (int64_t series = 1; wait == WAIT_DONE; series++) {
        if (steady_time() >= capture->discovery_at) {
            wait = discover(capture);
        }
        label_set_number(&capture->labels, FIELD_SERIES, (double)series);
        wait = wait == WAIT_DONE ? poll_series(capture) : wait;
        if (series == capture->series_limit) {
            break;
        }
    }
    return wait;
}

// Anchors that answer are restored with signals held, so that impatience cannot skip them.
static void restore_powers(Capture *capture) {
    Module *module = &capture->module;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    module->port.before_wait = NULL;
    Wait wait = WAIT_DONE;
    for (int pass = 0; pass < 2 * RESTORE_PASSES && wait == WAIT_DONE; pass++) {
        wait = anchors_restore(&capture->anchors, module, pass < RESTORE_PASSES);
        if (pass == RESTORE_PASSES - 1) {
            sigprocmask(SIG_SETMASK, &before, NULL);
        }
    }
    uint64_t ignored = 0;
    if (capture->changed_local_power &&
        module_command(module, "PL", (int)capture->local_power, &ignored) != WAIT_DONE) {
        note("could not restore the local module's power; switching it off and on restores it");
    }
    anchors_report_unrestored(&capture->anchors);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

Wait polling_connect(Capture *capture) {
    Module *module = &capture->module;
    if (!module->port.is_serial) {
        failure_set("%s is not a serial port; to decode recorded bytes, use --listen",
                    module->port.path);
        return WAIT_FAILED;
    }
    Wait wait = module_probe(module);
    wait = wait == WAIT_DONE ? module_identify(module) : wait;
    format_address(capture->address, module->address);
    capture->discovery_at = INFINITY;
    return wait == WAIT_DONE && capture->anchors.count == 0 ? discover(capture) : wait;
}

Wait polling_run(Capture *capture) {
    Wait wait = poll_until_stopped(capture);
    wait = wait == WAIT_FAILED || output_flush(capture->output) ? wait : WAIT_FAILED;
    char *cause = text_copy(text_of(failure_message()));
    restore_powers(capture);
    failure_set("%s", cause);
    free(cause);
    if (capture->anchors.spoiled_count + capture->anchors.refused_count > 0) {
        note("written as lost: %zu polls spoiled by other traffic or line noise, %zu refused",
             capture->anchors.spoiled_count, capture->anchors.refused_count);
    }
    return wait;
}
