#include "cli/fitting.h"
#include "steps/silence.h"
#include "steps/time_order.h"
#include "steps/windower.h"
#include "stream/model_file.h"
#include "stream/pacer.h"
#include "stream/recorder.h"

#include <math.h>
#include <poll.h>

static const double LIVE_SPAN = 60; // seconds from a tick within which a packet is a capture's

typedef struct {
    Windowing given; // BY_AUTO and NaN stand for "not given"
    const char *from, *recording;
    bool sorts, appends;

    Stage stage;
    Windower *windower;
    TimeOrder held;
    double last_tick;
    SilenceWatch watch;
    Recorder recorder;
    Pacer pacer;
} Scanner;

static bool load_settings(Windowing *settings, const Head *head) {
    const Value *fitted = head_fitted(head, "rssi-scan");
    return fitted == NULL || windowing_load(settings, fitted);
}

// An earlier rssi-scan sets the defaults, so that the model records how its scans were made.
static bool choose_settings(Scanner *scanner, Windowing *settings) {
    const Windowing *given = &scanner->given;
    ModelFile model = {0};
    *settings = default_windowing;
    const bool ok = load_settings(settings, &scanner->stage.reader.head) &&
                    (scanner->from == NULL || (model_file_read(&model, scanner->from) &&
                                               load_settings(settings, &model.head)));
    silence_start(&scanner->watch);
    if (ok) {
        silence_expect(&scanner->watch, &model.head);
    }
    model_file_free(&model);
    if (!isnan(given->window)) {
        settings->by = BY_WINDOW;
        settings->window = given->window;
    }
    settings->by = given->by == BY_AUTO ? settings->by : given->by;
    settings->hold = isnan(given->hold) ? settings->hold : given->hold;
    return ok;
}

static bool group(void *context, const Record *record) {
    Scanner *scanner = context;
    if (!pacer_await(&scanner->pacer, record, &scanner->stage.output)) {
        return false;
    }
    silence_watch(&scanner->watch, record);
    if (record->type == RECORD_PACKET) {
        return windower_add(scanner->windower, record);
    }
    if (record->type == RECORD_TICK && record_has(record, FIELD_T)) {
        scanner->last_tick = record->labels.t;
        windower_tick(scanner->windower, record->labels.t);
    }
    return stage_pass(&scanner->stage, record);
}

static bool release(Scanner *scanner) {
    return time_order_release(&scanner->held, (RecordSink){group, scanner});
}

static bool handle(Stage *stage, const Record *record, void *context) {
    (void)stage;
    Scanner *scanner = context;
    recorder_add(&scanner->recorder, record);
    // A capture's packets keep their order, so that a replay gives the scans of the live run.
    if (record->type == RECORD_PACKET && scanner->sorts &&
        !(fabs(record->labels.t - scanner->last_tick) < LIVE_SPAN)) {
        time_order_add(&scanner->held, record);
        return true;
    }
    return release(scanner) && group(scanner, record);
}

// The scans go first, so that no answer waits for the disk.
static bool save_recording(void *context) {
    Scanner *scanner = context;
    return output_flush(&scanner->stage.output) && recorder_flush(&scanner->recorder);
}

static bool run(Scanner *scanner) {
    Stage *stage = &scanner->stage;
    const Head *head = &stage->reader.head;
    Windowing settings;
    if (!stage_open_filter(stage) || !choose_settings(scanner, &settings)) {
        return false;
    }
    if (scanner->recording != NULL) {
        signal(SIGPIPE, SIG_IGN);
        stage->output.reports_closed_pipe = true;
        stage->drain = save_recording;
        stage->drain_context = scanner;
        if (!recorder_open(&scanner->recorder, scanner->recording, scanner->appends, head)) {
            return false;
        }
    }
    Buffer fitted = {0};
    windowing_pack(&fitted, &settings);
    scanner->windower = windower_new(&settings, head_scale(head), stage->out);
    const bool ok =
        stage_write_head(stage, &fitted) && stage_each(stage, handle, scanner) && release(scanner);
    if (ok) {
        windower_finish(scanner->windower);
    }
    buffer_free(&fitted);
    return ok;
}

static bool reader_has_left(const Output *output) {
    struct pollfd pipe = {.fd = output->descriptor};
    return output->name != NULL && poll(&pipe, 1, 0) > 0 && (pipe.revents & (POLLERR | POLLHUP));
}

// Ctrl-C kills a reader such as jq at once. The recording is whole all the same.
static bool end_recording(Scanner *scanner, bool ok) {
    const Output *output = &scanner->stage.output;
    if (!output->reports_closed_pipe) {
        return recorder_close(&scanner->recorder, ok);
    }
    const bool is_unread = reader_has_left(output) && !scanner->stage.reader.was_cut;
    ok = recorder_close(&scanner->recorder, ok || is_unread);
    signal(SIGPIPE, SIG_DFL);
    return ok && (!is_unread || raise(SIGPIPE) == 0);
}

int main(int argc, char **argv) {
    Scanner scanner = {.given = {.window = NAN, .hold = NAN}, .last_tick = NAN};
    int by = BY_AUTO;
    const Option options[] = {
        {"by", NULL, "what makes a scan", .choice = &by, .choices = grouping_names},
        {"window", "SECONDS", "length of a window (default 1); implies --by window",
         .number = &scanner.given.window, .lowest = SHORTEST_WINDOW, .highest = LONGEST_WINDOW},
        {"hold", "SECONDS", "keep a silent anchor's reading this long (default: by its pace)",
         .number = &scanner.given.hold, .highest = LONGEST_WINDOW},
        {"sort", NULL, "put packets in time order first, holding them until another record comes",
         .flag = &scanner.sorts},
        {"silence", "SECONDS", "report an anchor that no device has heard for this long",
         .number = &scanner.watch.limit, .highest = 1e9, .unrecorded = true},
        {"pace", "FACTOR", "take records at their recorded pace, times FACTOR",
         .number = &scanner.pacer.factor, .lowest = 1e-3, .highest = 1e6, .unrecorded = true},
        {"record", "FILE", "also save the input to a new FILE, synced each second",
         .text = &scanner.recording, .unrecorded = true},
        {"append", NULL, "let --record continue a file", .flag = &scanner.appends,
         .unrecorded = true},
        FROM_OPTION(&scanner.from),
        {0},
    };
    const Command command = {
        "rssi-scan", "[FILE]...",
        "Group packets into scans, for each device and power. Scans pass through.",
        .options = options};
    stage_start(&scanner.stage, &command, argc, argv);
    scanner.given.by = (Grouping)by;
    if (by == BY_ROUND && !isnan(scanner.given.window)) {
        usage_error("--window has no meaning with --by round");
    }
    if (scanner.recording != NULL ? strcmp(scanner.recording, "-") == 0 : scanner.appends) {
        usage_error("--record needs the name of a file");
    }
    const bool ok = end_recording(&scanner, run(&scanner));
    silence_free(&scanner.watch);
    windower_free(scanner.windower);
    time_order_free(&scanner.held);
    return stage_finish(&scanner.stage, ok);
}
