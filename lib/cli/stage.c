#include "cli/stage.h"

#include "stream/emit.h"

#include <math.h>
#include <unistd.h>

void stage_start(Stage *stage, const Command *command, int argc, char **argv) {
    *stage = (Stage){.command = command, .arguments = options_parse(command, argc, argv)};
    stage->out = &stage->output.buffer;
    handle_signals(&stage->reader.reads_pipe);
}

const char *stage_take_operand(Stage *stage) {
    stage->arguments.operand_count--;
    return *stage->arguments.operands++;
}

bool stage_open_output(Stage *stage, Writes writes) {
    const OutputMode mode = writes == WRITES_RECORDING  ? OUTPUT_RECORDING
                            : writes == WRITES_APPENDED ? OUTPUT_APPENDING
                                                        : OUTPUT_REPLACE;
    stage->writes = writes;
    if (!output_open(&stage->output, stage->arguments.output, mode)) {
        return false;
    }
    if (writes != WRITES_TEXT && isatty(stage->output.descriptor)) {
        usage_error("will not write binary to a terminal; use -o FILE%s",
                    writes == WRITES_BINARY ? "" : ", or pipe it to rssi-export --jsonl");
    }
    return true;
}

static bool before_read(void *context, bool would_block) {
    Stage *stage = context;
    return (stage->drain == NULL || stage->drain(stage->drain_context)) &&
           (!would_block || stage->output.name == NULL || output_flush(&stage->output));
}

bool stage_open_input(Stage *stage) {
    stage->reader.before_read = before_read;
    stage->reader.context = stage;
    return reader_open(&stage->reader, stage->arguments.operands, stage->arguments.operand_count);
}

bool stage_open_filter(Stage *stage) {
    return stage_open_output(stage, WRITES_STREAM) && stage_open_input(stage);
}

bool stage_set_scale(Stage *stage, double metres_per_unit) {
    Head *head = &stage->reader.head;
    if (isnan(metres_per_unit)) {
        return true;
    }
    if (head->metres_per_unit > 0 && head->metres_per_unit != metres_per_unit) {
        return fail(
            "the input is at %g metres a unit, not %g; give --metres-per-unit once, at import",
            head->metres_per_unit, metres_per_unit);
    }
    head->metres_per_unit = metres_per_unit;
    return true;
}

bool stage_write_head(Stage *stage, const Buffer *fitted) {
    Buffer step = {0};
    Map map = map_begin(&step);
    pack_string(map_key(&map, "stage"), stage->command->name);
    pack_string(map_key(&map, "release"), RSSIKIT_VERSION);
    options_pack(map_key(&map, "options"), stage->command);
    if (fitted != NULL && fitted->size > 0) {
        buffer_append_text(map_key(&map, "fitted"), buffer_text(fitted));
    }
    const size_t start = stage->out->size;
    head_emit(stage->out, &stage->reader.head, buffer_text(&step));
    buffer_free(&step);
    if (stage->out->size - start > RECORD_SIZE_LIMIT) {
        stage->out->size = start;
        return fail("what was fitted passes the limit of %d MiB a record; fit something smaller",
                    RECORD_SIZE_LIMIT >> 20);
    }
    return true;
}

bool stage_each(Stage *stage, Handler handle, void *context) {
    const Record *record = NULL;
    while (reader_next(&stage->reader, &record)) {
        if (!handle(stage, record, context)) {
            return reader_fail_here(&stage->reader);
        }
        if (!output_commit(&stage->output)) {
            return false;
        }
    }
    return reader_succeeded(&stage->reader);
}

int stage_finish(Stage *stage, bool ok) {
    const bool is_open = stage->output.name != NULL;
    if (ok && is_open) {
        if (stage->writes != WRITES_TEXT && stage->writes != WRITES_BINARY) {
            emit_end(stage->out);
        }
        ok = output_close(&stage->output);
    } else if (is_open && stage->output.syncs) { // a recording keeps what it has
        char *cause = text_copy(text_of(failure_message()));
        output_flush(&stage->output);
        failure_set("%s", cause);
        free(cause);
    }
    progress_end();
    if (!ok && stage->reader.was_cut) {
        die_if_interrupted(); // Ctrl-C killed the stage before, which is no news to the user
    }
    if (!ok && (claim_first_failure() || !stage->reader.was_cut)) {
        note("%s", failure_message());
    }
    output_free(&stage->output);
    reader_free(&stage->reader);
    options_free(stage->command);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
