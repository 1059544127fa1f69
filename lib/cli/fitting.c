#include "cli/fitting.h"

#include "math/threads.h"
#include "stream/emit.h"
#include "stream/model_file.h"
#include "stream/spool.h"

enum { BATCH_ROWS = 192, BATCH_BYTES = 8 << 20 };

// Scans that wait to be transformed together.
typedef struct {
    Buffer bytes; // the output, but for the values of the features
    size_t *gaps;
    float *features;
    size_t count, gap_capacity, feature_capacity;
} Pending;

typedef struct {
    Stage *stage;
    const Fitting *fitting;
    Spool spool;
    size_t scan_count;
    Transform transform;
    Pending pending;
    size_t batch_rows;
    float *out;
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

static bool pend_scan(Pending *pending, const Record *scan, size_t width) {
    RESERVE(pending->gaps, pending->gap_capacity, pending->count + 1);
    RESERVE(pending->features, pending->feature_capacity, (pending->count + 1) * width);
    emit_copy(&pending->bytes, scan, BIT(FIELD_FEATURES), 1);
    pack_field(&pending->bytes, FIELD_FEATURES);
    pending->gaps[pending->count] = pending->bytes.size;
    return take_features(scan, width, pending->features + pending->count++ * width);
}

// A step that reads only features has its input kept in pieces, and so never parses it again.
static bool observe(Run *run, const Record *record) {
    const Fitting *fitting = run->fitting;
    const bool is_scan = record->type == RECORD_SCAN;
    run->scan_count += is_scan;
    if (!record_expect(record, RECORD_SCAN) ||
        (is_scan && !fitting->observe(fitting->fitter, record))) {
        return false;
    }
    if (fitting->kind->from_record != NULL) {
        spool_add(&run->spool, record);
    } else if (is_scan) {
        return pend_scan(&run->pending, record, record->feature_count);
    } else {
        buffer_append_text(&run->pending.bytes, record->bytes);
    }
    return true;
}

static bool write_pending(void *context) {
    Run *run = context;
    const Transform *transform = &run->transform;
    Pending *pending = &run->pending;
    Buffer *out = run->stage->out;
    size_t at = 0;
    for (size_t first = 0; first < pending->count; first += run->batch_rows) {
        const size_t rows = smaller(run->batch_rows, pending->count - first);
        transform->kind->from_features(
            transform->state, pending->features + first * transform->in_width, rows, run->out);
        for (size_t row = 0; row < rows; at = pending->gaps[first + row++]) {
            buffer_append(out, pending->bytes.data + at, pending->gaps[first + row] - at);
            pack_floats(out, run->out + row * transform->out_width, transform->out_width);
        }
        if (!output_commit(&run->stage->output)) {
            return false;
        }
    }
    if (at < pending->bytes.size) {
        buffer_append(out, pending->bytes.data + at, pending->bytes.size - at);
    }
    pending->count = pending->bytes.size = 0;
    return true;
}

static bool apply(Stage *stage, const Record *record, void *context) {
    Run *run = context;
    const Transform *transform = &run->transform;
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN) && write_pending(run) &&
               stage_pass(stage, record);
    }
    if (transform->kind->from_record == NULL) {
        Pending *pending = &run->pending;
        return pend_scan(pending, record, transform->in_width) &&
               ((pending->count < run->batch_rows && pending->bytes.size < BATCH_BYTES) ||
                write_pending(run));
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
    run->batch_rows = in_width == 0 ? 1 : smaller(room, BATCH_ROWS);
    run->out = NEW(float, run->batch_rows *out_width);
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
    free(run.pending.gaps);
    free(run.pending.features);
    free(run.out);
    return ok;
}
