#include "cli/fitting.h"

#include "math/threads.h"
#include "stream/emit.h"
#include "stream/model_file.h"
#include "stream/spool.h"

enum { BATCH_ROWS = 192, BATCH_BYTES = 8 << 20 };

// Scans that wait to be transformed together.
typedef struct {
    Buffer bytes; // the output, but for the values of the features
    size_t gaps[BATCH_ROWS];
    size_t count, capacity;
} Pending;

typedef struct {
    Stage *stage;
    const Fitting *fitting;
    Spool spool;
    size_t scan_count;
    Transform transform;
    Pending pending;
    float *in, *out;
} Run;

// A chain may hold a stage twice; the input's head tells how many of its fits have been applied.
static const Value *saved_fit(const Head *model, const Head *input, const char *stage) {
    const Value *chosen = NULL;
    for (size_t i = 0, applied = 0; i < value_count(model->steps); i++) {
        const Value *step = value_at(model->steps, i);
        if (!text_is(step_stage(step), stage) || value_find(step, "fitted") == NULL) {
            continue;
        }
        chosen = step;
        while (applied < value_count(input->steps) &&
               !step_same_fit(step, value_at(input->steps, applied))) {
            applied++;
        }
        if (applied++ >= value_count(input->steps)) {
            break;
        }
    }
    return value_find(chosen, "fitted");
}

bool stage_saved_step(const Stage *stage, const char *path, Buffer *fitted) {
    ModelFile model = {0};
    bool ok = model_file_read(&model, path);
    if (ok) {
        const Value *saved = saved_fit(&model.head, &stage->reader.head, stage->command->name);
        if (saved != NULL) {
            pack_value(fitted, saved);
        } else {
            ok =
                fail("%s was trained without %s; leave this stage out", path, stage->command->name);
        }
    }
    model_file_free(&model);
    return ok;
}

static bool observe(Run *run, const Record *record) {
    spool_add(&run->spool, record);
    run->scan_count += record->type == RECORD_SCAN;
    return record_expect(record, RECORD_SCAN) &&
           (record->type != RECORD_SCAN || run->fitting->observe(run->fitting->fitter, record));
}

static bool write_pending(void *context) {
    Run *run = context;
    const Transform *transform = &run->transform;
    Pending *pending = &run->pending;
    Buffer *out = run->stage->out;
    if (pending->count == 0) {
        return true;
    }
    transform->kind->from_features(transform->state, run->in, pending->count, run->out);
    for (size_t row = 0, at = 0; row < pending->count; at = pending->gaps[row++]) {
        buffer_append(out, pending->bytes.data + at, pending->gaps[row] - at);
        pack_floats(out, run->out + row * transform->out_width, transform->out_width);
    }
    pending->count = pending->bytes.size = 0;
    return true;
}

static bool add_pending(Run *run, const Record *scan) {
    const size_t width = run->transform.in_width;
    Pending *pending = &run->pending;
    if (!take_features(scan, width, run->in + pending->count * width)) {
        return false;
    }
    emit_copy(&pending->bytes, scan, BIT(FIELD_FEATURES), 1);
    pack_field(&pending->bytes, FIELD_FEATURES);
    pending->gaps[pending->count++] = pending->bytes.size;
    return (pending->count < pending->capacity && pending->bytes.size < BATCH_BYTES) ||
           write_pending(run);
}

static bool apply(Stage *stage, const Record *record, void *context) {
    Run *run = context;
    const Transform *transform = &run->transform;
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN) && write_pending(run) &&
               stage_pass(stage, record);
    }
    if (transform->kind->from_record == NULL) {
        return add_pending(run, record);
    }
    if (!transform->kind->from_record(transform->state, record, run->out)) {
        return false;
    }
    emit_with_features(stage->out, record, run->out, transform->out_width);
    return true;
}

static bool fit(Stage *stage, Run *run, Buffer *fitted) {
    const Fitting *fitting = run->fitting;
    if (fitting->observe != NULL) {
        const Record *record = NULL;
        while (!(fitting->first_scan_only && run->scan_count > 0) &&
               reader_next(&stage->reader, &record)) {
            if (!observe(run, record)) {
                return reader_fail_here(&stage->reader);
            }
        }
        if (!reader_succeeded(&stage->reader)) {
            return false;
        }
        if (run->scan_count == 0) {
            return fail("the input holds no scans, so there is nothing to fit");
        }
    }
    return fitting->pack(fitting->fitter, fitted);
}

static bool apply_to_all(Stage *stage, Run *run) {
    const size_t in_width = run->transform.in_width, out_width = run->transform.out_width;
    const size_t room = divide_up(BATCH_BYTES, (in_width + out_width) * sizeof(float));
    run->pending.capacity = in_width == 0 ? 1 : smaller(room, BATCH_ROWS);
    run->in = NEW(float, run->pending.capacity *in_width);
    run->out = NEW(float, run->pending.capacity *out_width);
    stage->drain = write_pending;
    stage->drain_context = run;
    const Record *record = NULL;
    while (spool_next(&run->spool, &record)) {
        if (!apply(stage, record, run) || !output_commit(&stage->output)) {
            return false;
        }
    }
    return stage_each(stage, apply, run) && write_pending(run);
}

bool stage_run_transform(Stage *stage, const Fitting *fitting, const char *from) {
    Run run = {stage, fitting};
    Buffer fitted = {0};
    Document document = {0};
    // Even a fresh fit is loaded from its packed form, so that --from gives the same bytes.
    const bool ok =
        stage_open_filter(stage) &&
        (from != NULL ? stage_saved_step(stage, from, &fitted) : fit(stage, &run, &fitted)) &&
        stage_write_head(stage, &fitted) && document_parse(&document, buffer_text(&fitted)) &&
        transform_load(&run.transform, fitting->kind, &document.root) && apply_to_all(stage, &run);
    transform_free(&run.transform);
    document_free(&document);
    buffer_free(&fitted);
    spool_free(&run.spool);
    buffer_free(&run.pending.bytes);
    free(run.in);
    free(run.out);
    return ok;
}
