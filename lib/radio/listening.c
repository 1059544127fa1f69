#include "radio/capture.h"

#include <math.h>

enum { SAMPLE_LIMIT = 1 << 20, CLEAR_LEAD = 3 };

// A frame with a byte that needs escaping is good in only one mode; the others are good in both.
static Wait detect_recorded_mode(Port *port) {
    const Buffer *input = &port->decoder.input;
    size_t plain = 0, escaped = 0;
    Wait wait = WAIT_DONE;
    while (wait == WAIT_DONE && input->size < SAMPLE_LIMIT &&
           larger(plain, escaped) - smaller(plain, escaped) < CLEAR_LEAD) {
        wait = port_read(port, INFINITY);
        plain = count_frames(buffer_text(input), API_PLAIN);
        escaped = count_frames(buffer_text(input), API_ESCAPED);
    }
    port->decoder.mode = escaped > plain ? API_ESCAPED : API_PLAIN;
    return wait == WAIT_TIMED_OUT ? WAIT_DONE : wait;
}

static bool report(const Capture *capture, size_t frame_count) {
    const Port *port = &capture->module.port;
    if (frame_count == 0 && port->decoder.skipped > 0) {
        return fail("%s gave no API frame; check --api and the baud rate, and that the module is "
                    "not in transparent mode",
                    port->path);
    }
    if (port->decoder.skipped > 0) {
        note("skipped %zu bytes that were in no good frame; if that is many, check --api",
             port->decoder.skipped);
    }
    if (frame_count > 0 && capture->pulse.written == 0) {
        note("none of %zu frames carried RSSI; only 802.15.4 firmware sends it, so poll instead",
             frame_count);
    }
    return true;
}

Wait listening_connect(Capture *capture) {
    Port *port = &capture->module.port;
    if (port->decoder.mode != API_UNKNOWN) {
        return WAIT_DONE;
    }
    return port->is_serial ? module_probe(&capture->module) : detect_recorded_mode(port);
}

Wait listening_run(Capture *capture) {
    Port *port = &capture->module.port;
    Wait wait = WAIT_DONE;
    size_t frame_count = 0;
    bool has_warned = false;
    Frame frame;
    Signal signal;
    while (!pulse_is_over(&capture->pulse) &&
           (wait = port_next_frame(port, INFINITY, &frame)) == WAIT_DONE) {
        frame_count++;
        if (!frame_signal(&frame, &signal)) {
            continue;
        }
        if (strcmp(signal.sender, "0000") == 0 && !has_warned) {
            note("a sender has the factory address MY=0, which others may share; set MY to FFFF "
                 "on every anchor");
            has_warned = true;
        }
        capture_write(capture, signal.sender, signal.dbm);
    }
    return wait == WAIT_FAILED || !report(capture, frame_count) ? WAIT_FAILED : WAIT_DONE;
}
