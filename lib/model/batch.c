#include "model/batch.h"

#include "math/threads.h"
#include "stream/emit.h"

enum { MOST_ROWS = 384, MOST_VALUES = 1 << 20, ROWS_PER_TASK = 48 };

static size_t row_room(const Batch *batch) {
    return larger(batch->ensemble->chain.widest, batch->ensemble->frame.width);
}

void batch_start(Batch *batch) {
    const size_t room = row_room(batch);
    batch->capacity = larger(1, smaller(MOST_ROWS, MOST_VALUES / room));
    batch->waiting = NEW(Waiting, batch->capacity);
    batch->prints = NEW(Fingerprint, batch->capacity);
    batch->features = NEW(float, batch->capacity *room);
    batch->spare = NEW(float, batch->capacity *room);
    batch->fixes = NEW(Fix, batch->capacity);
    if (batch->with_belief) {
        ensemble_prepare_belief(batch->ensemble);
    }
    if (batch->fills_ignored) {
        radio_map_set_scoring(batch->ensemble->map, batch->ensemble->map->scoring);
    }
}

static bool heard_anything(const Record *scan) {
    for (size_t i = 0; i < scan->reading_count; i++) {
        if (!isnan(scan->readings[i].dbm)) {
            return true;
        }
    }
    return false;
}

static void keep_readings(Batch *batch, const Record *scan) {
    Norm *norm = batch->ensemble->chain.norm;
    Fingerprint *print = &batch->prints[batch->count];
    *print = norm_read(norm, scan);
    const size_t room = batch->fills_ignored ? norm->anchors.count : print->count;
    RESERVE(batch->heard, batch->heard_capacity, batch->heard_count + room);
    memcpy(batch->heard + batch->heard_count, print->heard, print->count * sizeof(Heard));
    batch->heard_count += room;
}

// A custom stage that changed every scan of the survey would have changed this one too.
static bool check_custom_stage_ran(Batch *batch, const float *features) {
    Ensemble *ensemble = batch->ensemble;
    const Chain *chain = &ensemble->chain;
    ensemble->always_changed = false; // once is enough
    if (chain->width != ensemble->frame.width) {
        return true;
    }
    float *other = NEW(float, chain->widest);
    norm_spread(chain->norm, &batch->prints[batch->count], batch->spare);
    const bool same =
        features_agree(chain_continue(chain, 1, batch->spare, other), features, chain->width);
    free(other);
    return !same || fail("these features skipped the custom stage that the model was trained with; "
                         "put it just before locate");
}

bool batch_add(Batch *batch, const Record *scan, bool carries_unknown_fields) {
    const Ensemble *ensemble = batch->ensemble;
    const Chain *chain = &ensemble->chain;
    Waiting *waiting = &batch->waiting[batch->count];
    float *features = batch->features + batch->count * row_room(batch);
    waiting->labels = scan->labels;
    waiting->first_heard = batch->heard_count;
    if (chain->norm != NULL) {
        keep_readings(batch, scan);
    }
    waiting->silent =
        chain->norm != NULL ? batch->prints[batch->count].count == 0 : !heard_anything(scan);
    if (ensemble->custom) {
        waiting->silent &= record_has(scan, FIELD_RSSI);
        if (!take_features(scan, ensemble->frame.width, features) ||
            (ensemble->always_changed && chain->norm != NULL &&
             batch->prints[batch->count].count > 1 && !check_custom_stage_ran(batch, features))) {
            return false;
        }
    } else if (chain->norm == NULL &&
               !chain->steps[0].kind->from_record(chain->steps[0].state, scan, features)) {
        return false;
    }
    waiting->carried_start = batch->count == 0 ? 0 : waiting[-1].carried_end;
    waiting->pairs_start = batch->carried.size;
    waiting->pair_count = carries_unknown_fields ? unknown_pair_count(scan) : 0;
    if (waiting->pair_count > 0) {
        pack_unknown_pairs(&batch->carried, scan);
    }
    waiting->carried_end = batch->carried.size;
    batch->silent_count += waiting->silent;
    batch->count++;
    return true;
}

void batch_pass(Batch *batch, const Record *record) {
    buffer_append_text(&batch->carried, record->bytes);
}

// Rows arrive row_room() apart, and the steps want them back to back.
static const float *prepare_features(const Batch *batch, size_t first, size_t count) {
    const Ensemble *ensemble = batch->ensemble;
    const Chain *chain = &ensemble->chain;
    const size_t room = row_room(batch);
    const size_t width = ensemble->custom ? ensemble->frame.width : chain->steps[0].out_width;
    float *features = batch->features + first * room;
    for (size_t i = 0; i < count; i++) {
        Fingerprint *print = &batch->prints[first + i];
        if (ensemble->frame.norm == NULL) {
            memmove(features + i * width, features + i * room, width * sizeof *features);
            *print = (Fingerprint){0};
            continue;
        }
        Heard *heard = batch->heard + batch->waiting[first + i].first_heard;
        print->heard = heard;
        if (batch->fills_ignored) {
            print->count += radio_map_fill_ignored(ensemble->map, print, heard + print->count);
        }
        norm_spread(chain->norm, print, features + i * width);
    }
    return ensemble->custom ? features
                            : chain_continue(chain, count, features, batch->spare + first * room);
}

static void answer_some(void *context, size_t task) {
    const Batch *batch = context;
    const size_t first = task * ROWS_PER_TASK;
    const size_t count = smaller(ROWS_PER_TASK, batch->count - first);
    const Queries queries = {batch->prints + first, prepare_features(batch, first, count), count};
    ensemble_answer(batch->ensemble, &queries, batch->with_belief, batch->fixes + first);
}

static void write_carried(const Batch *batch, size_t start, size_t end, Buffer *out) {
    if (end > start) {
        buffer_append(out, batch->carried.data + start, end - start);
    }
}

void batch_answer(Batch *batch, Buffer *out) {
    parallel_for(divide_up(batch->count, ROWS_PER_TASK), answer_some, batch);
    size_t written = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const Waiting *waiting = &batch->waiting[i];
        Fix *fix = &batch->fixes[i];
        if (waiting->silent) {
            *fix = (Fix){STATUS_NO_SIGNAL, .radius = NAN, .confidence = NAN};
        }
        fix->truth = waiting->labels;
        zone_map_fill(batch->zones, &fix->truth);
        write_carried(batch, waiting->carried_start, waiting->pairs_start, out);
        emit_fix(out, fix, &waiting->labels, batch->with_belief, waiting->pair_count);
        write_carried(batch, waiting->pairs_start, waiting->carried_end, out);
        written = waiting->carried_end;
    }
    write_carried(batch, written, batch->carried.size, out);
    batch->count = batch->heard_count = batch->carried.size = 0;
}

void batch_free(Batch *batch) {
    free(batch->waiting);
    free(batch->prints);
    free(batch->features);
    free(batch->spare);
    free(batch->fixes);
    free(batch->heard);
    buffer_free(&batch->carried);
}
