#include "cli/stage.h"
#include "track/tracker.h"

#include <math.h>

typedef struct {
    Tracker tracker;
    bool smooths;
    Spool recording;
} Run;

static bool take(Stage *stage, const Record *record, void *context) {
    (void)stage;
    Run *run = context;
    if (!run->smooths) {
        return tracker_add(&run->tracker, record);
    }
    spool_add(&run->recording, record);
    return tracker_check(&run->tracker, record);
}

int main(int argc, char **argv) {
    Run run = {.tracker.settings = {.away = 60, .interval = NAN}};
    Tracking *settings = &run.tracker.settings;
    const Option options[] = {
        {"smooth", NULL, "for recordings: use later fixes as well as earlier ones",
         .flag = &run.smooths},
        {"away", "SECONDS", "silence after which a device is away", .number = &settings->away,
         .lowest = 0.001, .highest = 1e9},
        {"interval", "SECONDS", "time between a device's fixes, if they have no t",
         .number = &settings->interval, .lowest = 0.001, .highest = 1e9},
        {0},
    };
    const Command command = {"loc-track", "[FILE]...",
                             "Steady each device's fixes with the ones before them.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    bool ok = stage_open_filter(&stage) && stage_write_head(&stage, NULL);
    const Head *head = &stage.reader.head;
    settings->metres_per_unit = head_scale(head);
    settings->positions_are_centres =
        value_is_true(value_find(head_fitted(head, "locate"), "centres"));
    run.tracker.out = stage.out;
    ok = ok && stage_each(&stage, take, &run);
    if (ok && run.smooths) {
        tracker_smooth(&run.tracker, &run.recording);
    }
    spool_free(&run.recording);
    tracker_free(&run.tracker);
    return stage_finish(&stage, ok);
}
