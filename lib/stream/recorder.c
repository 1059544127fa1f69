#include "stream/recorder.h"

#include "stream/emit.h"

bool recorder_open(Recorder *recorder, const char *path, bool appends, const Head *head) {
    Buffer *out = &recorder->output.buffer;
    if (!output_open(&recorder->output, path, appends ? OUTPUT_APPENDING : OUTPUT_RECORDING)) {
        return false;
    }
    if (head->bytes.size > 0) {
        buffer_append_text(out, buffer_text(&head->bytes));
    } else { // without a head, a cut would pass unseen
        Map map = map_begin_record(out, "head");
        pack_integer(map_key(&map, "version"), FORMAT_VERSION);
        pack_array(map_key(&map, "steps"), 0);
    }
    return recorder_flush(recorder);
}

void recorder_add(Recorder *recorder, const Record *record) {
    if (recorder->output.name != NULL) {
        buffer_append_text(&recorder->output.buffer, record->bytes);
    }
}

bool recorder_flush(Recorder *recorder) {
    return recorder->output.name == NULL || output_flush(&recorder->output);
}

bool recorder_close(Recorder *recorder, bool ok) {
    if (recorder->output.name != NULL && ok) {
        emit_end(&recorder->output.buffer);
        ok = output_close(&recorder->output);
    } else {
        recorder_flush(recorder);
    }
    output_free(&recorder->output);
    return ok;
}
