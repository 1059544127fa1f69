#include "cli/stage.h"
#include "radio/capture.h"

#include <signal.h>

static void check_usage(Capture *capture, const Stage *stage, const Words *anchors,
                        const char *powers) {
    if (stage->arguments.operand_count != 1) {
        usage_error("name one port, such as /dev/ttyUSB0");
    }
    if (capture->listens && (anchors->count > 0 || capture->series_limit > 0)) {
        usage_error("--listen polls nothing, so --anchor and --series have no meaning with it");
    }
    if (!capture->listens && capture->module.port.decoder.mode != API_UNKNOWN) {
        usage_error("--api goes with --listen; a polled module is asked for its mode");
    }
    bool ok = capture_set_powers(capture, powers) &&
              (capture->device == NULL || text_is_utf8(text_of(capture->device)) ||
               fail("--device must be UTF-8"));
    for (size_t i = 0; ok && i < anchors->count; i++) {
        ok = anchors_parse(&capture->anchors, anchors->items[i]);
    }
    if (!ok) {
        usage_error("%s", failure_message());
    }
}

int main(int argc, char **argv) {
    Capture capture = {.module.port.baud = 9600, .readings = 12, .stop_requested = stop_requested};
    Words anchors = {0};
    const char *powers = "0,2,4";
    int mode = API_UNKNOWN;
    const Option options[] = {
        {"anchor", "[NAME=]ADDRESS", "poll this anchor; repeat it (default: discover them)",
         .words = &anchors},
        {"powers", "LIST", "the PL levels to poll at", .text = &powers},
        {"readings", "N", "readings of each anchor at each power in a series",
         .integer = &capture.readings, .lowest = 1, .highest = 1e6},
        {"series", "N", "stop after N series", .integer = &capture.series_limit, .lowest = 1,
         .highest = 1e9},
        PULSE_OPTIONS(capture.pulse),
        {"device", "NAME", "the name of this module (default: its address)",
         .text = &capture.device},
        {"baud", "RATE", "speed of the port", .integer = &capture.module.port.baud, .lowest = 1200,
         .highest = 921600},
        {"timeout", "SECONDS", "wait for an anchor's reply (default 1 on 802.15.4, else 6)",
         .number = &capture.module.remote_timeout, .lowest = 0.01, .highest = 600},
        {"listen", NULL, "poll nothing; decode the frames that carry RSSI",
         .flag = &capture.listens},
        {"api", NULL, "the API mode, for --listen", .choice = &mode,
         .choices = (const char *const[]){"auto", "1", "2", NULL}},
        {0},
    };
    const Command command = {"xbee-capture",
                             "PORT|FILE",
                             "Read signal strengths from an XBee module, as packets.",
                             .options = options,
                             .required_operands = 1,
                             .output_help = "record to a new FILE, synced each second"};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    capture.module.port.decoder.mode = (ApiMode)mode;
    check_usage(&capture, &stage, &anchors, powers);
    capture.module.port.path = stage_take_operand(&stage);

    stop_on_signal();
    bool ok = capture_connect(&capture) && stage_open_output(&stage, WRITES_RECORDING) &&
              stage_write_head(&stage, NULL);
    if (ok && !capture.listens) { // the anchors get their power back even if the reader goes away
        signal(SIGPIPE, SIG_IGN);
        stage.output.reports_closed_pipe = true;
    }
    ok = ok && capture_run(&capture, &stage.output);
    capture_free(&capture);
    return stage_finish(&stage, ok);
}
