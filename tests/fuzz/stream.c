// Any bytes as a stream: salvage takes them all, and what reads as a stream goes to every stage
// that needs no training.
#include "harness.h"

static const struct {
    Main *main;
    const char *words;
} filters[] = {
    {rssi_scan_main, ""},
    {rssi_scan_main, "--sort --window 2"},
    {rssi_select_main, "--hold-out auto --part test"},
    {rssi_norm_main, ""},
    {dedup_main, ""},
    {loc_avg_main, ""},
    {minmax_main, ""},
    {rssi2img_main, "--readings 2"},
    {loc_track_main, ""},
    {loc_track_main, "--smooth --interval 1"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Text input = {(const char *)data, size};
    Buffer out = {0};
    if (run_printer(rssi_export_main, "--jsonl", input, &out)) {
        count_accepted();
        run_printer(rssi_export_main, "--csv", input, &out);
        run_printer(rssi_info_main, "", input, &out);
        run_printer(loc_eval_main, "", input, &out);
        for (size_t i = 0; i < COUNT_OF(filters); i++) {
            run_filter(filters[i].main, filters[i].words, input, &out);
        }
    } else if (run_filter(rssi_select_main, "--salvage", input, &out)) {
        require(run_filter(rssi_select_main, "", buffer_text(&out), &out),
                "what was salvaged is a whole stream");
    }
    buffer_free(&out);
    return 0;
}
