// Any bytes as a file to import. What is imported must export, and come back the same.
#include "harness.h"

static void round_trip(Buffer *stream) {
    Buffer first = {0}, second = {0};
    run_printer(rssi_export_main, "--csv", buffer_text(stream), &first);
    require(run_printer(rssi_export_main, "", buffer_text(stream), &first), "an import exports");
    if (first.size > 0) {
        require(run_filter(rssi_import_main, "", buffer_text(&first), &second) &&
                    run_printer(rssi_export_main, "", buffer_text(&second), &second) &&
                    text_equals(buffer_text(&first), buffer_text(&second)),
                "an export imports as it was");
    }
    buffer_free(&first);
    buffer_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Text input = {(const char *)data, size};
    Buffer out = {0};
    if (run_filter(rssi_import_main, "", input, &out) ||
        run_filter(rssi_import_main,
                   "--magnitudes --decimal=comma --time=days --anchor=k* --device-level=2", input,
                   &out)) {
        count_accepted();
        round_trip(&out);
    }
    buffer_free(&out);
    return 0;
}
