// A model, and after its end the scans to answer. The end is written anew, or the checksum would
// stop every mutation at the door.
#include "harness.h"

#include "stream/model_file.h"
#include "stream/record.h"

static void split(Text input, Buffer *model, Text *scans) {
    Record record = {0};
    *scans = input;
    while (scans->size > 0 && record_parse(&record, *scans) == PARSED) {
        *scans = (Text){scans->data + record.bytes.size, scans->size - record.bytes.size};
        if (record.type == RECORD_END) {
            model_file_seal(model);
            record_free(&record);
            return;
        }
        buffer_append_text(model, record.bytes);
    }
    buffer_append_text(model, *scans);
    record_free(&record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer model = {0}, out = {0};
    Text scans;
    split((Text){(const char *)data, size}, &model, &scans);
    provide_file(buffer_text(&model));
    if (run_filter(locate_main, "--belief FILE", scans, &out)) {
        count_accepted();
        run_filter(loc_track_main, "--interval 1", buffer_text(&out), &out);
        run_filter(locate_main, "--ignore A1 FILE", scans, &out);
        run_printer(rssi_info_main, "--against FILE", scans, &out);
        run_filter(rssi_scan_main, "--from FILE", scans, &out);
    }
    run_printer(rssi_info_main, "", buffer_text(&model), &out);
    buffer_free(&model);
    buffer_free(&out);
    return 0;
}
