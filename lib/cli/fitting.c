#include "cli/fitting.h"

#include "stream/emit.h"
#include "stream/model_file.h"
#include "stream/spool.h"

typedef struct {
    const Fitting *fitting;
    Spool spool;
    size_t scan_count;
    Transform transform;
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

static bool apply(Stage *stage, const Record *record, void *context) {
    const Run *run = context;
    const Transform *transform = &run->transform;
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN) && stage_pass(stage, record);
    }
    if (transform->kind->from_record != NULL) {
        if (!transform->kind->from_record(transform->state, record, run->out)) {
            return false;
        }
    } else if (take_features(record, transform->in_width, run->in)) {
        transform->kind->from_features(transform->state, run->in, 1, run->out);
    } else {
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
    run->in = NEW(float, run->transform.in_width);
    run->out = NEW(float, run->transform.out_width);
    const Record *record = NULL;
    while (spool_next(&run->spool, &record)) {
        if (!apply(stage, record, run) || !output_commit(&stage->output)) {
            return false;
        }
    }
    return stage_each(stage, apply, run);
}

bool stage_run_transform(Stage *stage, const Fitting *fitting, const char *from) {
    Run run = {.fitting = fitting};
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
    free(run.in);
    free(run.out);
    return ok;
}
