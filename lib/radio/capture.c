#include "radio/capture.h"

#include "base/clock.h"
#include "stream/emit.h"

bool capture_set_powers(Capture *capture, const char *list) {
    unsigned seen = 0;
    capture->power_count = 0;
    for (const char *item = list;; item += 2) {
        const int power = item[0] - '0';
        if (power < 0 || power > HIGHEST_POWER || (seen >> power & 1) != 0 ||
            (item[1] != ',' && item[1] != '\0')) {
            return fail("--powers takes distinct levels from 0 to 4, such as 0,2,4");
        }
        seen |= 1U << power;
        capture->powers[capture->power_count++] = power;
        if (item[1] == '\0') {
            return true;
        }
    }
}

static double before_wait(void *context) {
    Capture *capture = context;
    if (capture->output == NULL) {
        return capture->stop_requested() ? -1 : 1;
    }
    if (capture->module.port.is_serial) {
        pulse_beat(&capture->pulse, unix_time(), &capture->output->buffer);
    }
    capture->output_failed = !output_flush(capture->output);
    if (capture->output_failed || capture->stop_requested() || pulse_is_over(&capture->pulse)) {
        return -1;
    }
    return capture->module.port.is_serial ? fmax(pulse_wait(&capture->pulse), 0) : 1;
}

bool capture_connect(Capture *capture) {
    Port *port = &capture->module.port;
    port->before_wait = before_wait;
    port->context = capture;
    if (!port_open(port) ||
        (capture->listens ? listening_connect : polling_connect)(capture) == WAIT_FAILED) {
        return false;
    }
    if (capture->device != NULL || !capture->listens) {
        const char *device = capture->device != NULL ? capture->device : capture->address;
        label_set_text(&capture->labels, FIELD_DEVICE, text_of(device));
    }
    return true;
}

bool capture_run(Capture *capture, Output *output) {
    capture->output = output;
    pulse_start(&capture->pulse);
    return capture->stop_requested() ||
           ((capture->listens ? listening_run : polling_run)(capture) != WAIT_FAILED &&
            !capture->output_failed);
}

void capture_write(Capture *capture, const char *anchor, double dbm) {
    if (capture->module.port.is_serial) { // recorded bytes have no times
        label_set_number(&capture->labels, FIELD_T, unix_time());
        pulse_beat(&capture->pulse, capture->labels.t, &capture->output->buffer);
    }
    emit_packet(&capture->output->buffer, &capture->labels, (Reading){text_of(anchor), dbm});
    capture->pulse.written++;
}

void capture_free(Capture *capture) {
    module_close(&capture->module);
    anchors_free(&capture->anchors);
}
