#include "model/locator.h"

static bool is_image_model(const ModelFile *file) {
    return text_is(value_text(value_find(model_file_part(file, "member", 0), "kind")), "cnn");
}

static bool is_custom(const Locator *locator) {
    return locator->image_model != NULL ? image_model_is_custom(locator->image_model)
                                        : locator->ensemble.custom;
}

static bool reads_images(const Locator *locator) {
    const Chain *chain = &locator->ensemble.chain;
    return locator->image_model != NULL ||
           (chain->count > 0 && chain->steps[0].kind->reads == FIELD_IMAGE);
}

bool locator_load(Locator *locator) {
    const ModelFile *file = &locator->file;
    bool ok = is_image_model(file)
                  ? image_model_load(&locator->image_model, file)
                  : ensemble_load(&locator->ensemble, file) && zone_map_load(&locator->zones, file);
    const Value *drawing = head_fitted(&file->head, "rssi2img");
    if (ok && drawing != NULL && reads_images(locator) && !is_custom(locator)) {
        ok = imager_load(&locator->imager, drawing);
    }
    return ok || fail_at("%s", file->path);
}

bool locator_ignore(Locator *locator, Text anchor) {
    if (locator->imager != NULL) {
        return imager_ignore(locator->imager, anchor) ||
               fail("the model has no anchor '%.*s'; rssi-info lists them", SHOWN(anchor));
    }
    locator->batch.fills_ignored = true;
    return ensemble_ignore(&locator->ensemble, anchor);
}

const Labels *locator_centroid(const Locator *locator) {
    return locator->image_model != NULL ? image_model_centroid(locator->image_model)
                                        : &locator->ensemble.site.centroid;
}

void locator_list_steps(const Locator *locator, const char *between, Buffer *out) {
    const Chain *chain = &locator->ensemble.chain;
    if (reads_images(locator) && head_fitted(&locator->file.head, "rssi2img") != NULL) {
        buffer_printf(out, "rssi2img%s", between);
    }
    for (size_t i = 0; i < chain->count; i++) {
        buffer_printf(out, "%s%s", chain->steps[i].kind->stage, between);
    }
}

void locator_start(Locator *locator, bool with_belief, Buffer *out) {
    locator->out = out;
    locator->batch.with_belief = with_belief;
    if (locator->image_model == NULL) {
        locator->batch.ensemble = &locator->ensemble;
        locator->batch.zones = &locator->zones;
        batch_start(&locator->batch);
    }
}

bool locator_drain(void *context) {
    Locator *locator = context;
    batch_answer(&locator->batch, locator->out);
    return true;
}

static bool refuse_raw_scan(const Locator *locator) {
    Buffer between = {0};
    Buffer way = {0};
    buffer_printf(&between, " --from %s | ", locator->file.path);
    locator_list_steps(locator, between.data, &way);
    buffer_printf(&way, "my-stage | locate %s", locator->file.path);
    failure_set("the model was trained through a custom stage, so it cannot take raw scans; run "
                "'%s', or give replay or live --through",
                way.data);
    buffer_free(&between);
    buffer_free(&way);
    return false;
}

static bool answer_image(void *context, const Record *scan) {
    Locator *locator = context;
    locator->fix_count++;
    if (locator->image_model == NULL) {
        return batch_add(&locator->batch, scan, false) && locator_drain(locator);
    }
    Fix fix = {.truth = scan->labels};
    if (!image_model_answer(locator->image_model, scan, &fix)) {
        return false;
    }
    locator->batch.silent_count += fix.status == STATUS_NO_SIGNAL;
    emit_fix(locator->out, &fix, &scan->labels, locator->batch.with_belief, 0);
    return true;
}

bool locator_add(Locator *locator, const Record *record) {
    const RecordSink sink = {answer_image, locator};
    if (record->type != RECORD_SCAN) {
        if (!record_expect(record, RECORD_SCAN) ||
            (locator->imager != NULL && record->type == RECORD_TICK &&
             !imager_add(locator->imager, record, sink))) {
            return false;
        }
        batch_pass(&locator->batch, record);
        return !reads_images(locator) || locator_drain(locator);
    }
    if (locator->imager != NULL) {
        return imager_add(locator->imager, record, sink);
    }
    const Field needed = locator->image_model != NULL ? FIELD_IMAGE : FIELD_FEATURES;
    if (is_custom(locator) && !record_has(record, needed)) {
        return refuse_raw_scan(locator);
    }
    if (reads_images(locator)) {
        return answer_image(locator, record);
    }
    locator->fix_count++;
    return batch_add(&locator->batch, record, true) &&
           (locator->batch.count < locator->batch.capacity || locator_drain(locator));
}

bool locator_finish(Locator *locator) {
    if (locator->imager != NULL &&
        !imager_finish(locator->imager, (RecordSink){answer_image, locator})) {
        return false;
    }
    locator_drain(locator);
    const Norm *norm = locator->ensemble.chain.norm;
    const size_t silent = locator->batch.silent_count;
    if (norm != NULL && norm->foreign_powers > 0) {
        note("%zu of %zu scans got no position, %zu of them because the survey lacks their power",
             silent, locator->fix_count, norm->foreign_powers);
    } else if (silent > 0) {
        note("%zu of %zu scans heard no anchor that the model knows, and got no position%s", silent,
             locator->fix_count, silent == locator->fix_count ? "; is it this site's model?" : "");
    }
    return true;
}

void locator_free(Locator *locator) {
    batch_free(&locator->batch);
    zone_map_free(&locator->zones);
    ensemble_free(&locator->ensemble);
    if (locator->image_model != NULL) {
        image_model_free(locator->image_model);
    }
    if (locator->imager != NULL) {
        imager_free(locator->imager);
    }
    model_file_free(&locator->file);
}
