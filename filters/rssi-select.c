#include "base/anchor.h"
#include "cli/stage.h"
#include "select/hold_out.h"
#include "select/selection.h"
#include "stream/record_kind.h"
#include "stream/spool.h"

enum { PART_TRAIN, PART_TEST, NOT_GIVEN = -1 };

typedef struct {
    Words where, drop, devices, cuts, anchors, dropped_anchors, set, unset;
    const char *since, *until;
    int kind, part;
    double share;
    int64_t seed;
    bool salvage;
} Settings;

typedef struct {
    Selection selection;
    Spool *spool; // where the selected records wait for a hold-out; else NULL
} Selector;

static bool add_anchors(Names *names, Words words) {
    bool ok = true;
    for (size_t i = 0, index = 0; ok && i < words.count; i++) {
        ok = anchor_add(names, text_of(words.items[i]), &index);
    }
    return ok;
}

static bool add_each(Selection *selection, Words words, bool (*add)(Selection *, const char *)) {
    bool ok = true;
    for (size_t i = 0; ok && i < words.count; i++) {
        ok = add(selection, words.items[i]);
    }
    return ok;
}

static bool configure(Selection *selection, const Settings *settings) {
    return ((settings->kind == NOT_GIVEN) == (settings->part == NOT_GIVEN) ||
            fail("--hold-out and --part go together; give both")) &&
           add_each(selection, settings->where, selection_want) &&
           add_each(selection, settings->drop, selection_drop) &&
           add_each(selection, settings->devices, selection_want_device) &&
           add_each(selection, settings->cuts, selection_add_cut) &&
           add_each(selection, settings->set, selection_set_label) &&
           add_each(selection, settings->unset, selection_unset_label) &&
           add_anchors(&selection->kept_anchors, settings->anchors) &&
           add_anchors(&selection->dropped_anchors, settings->dropped_anchors) &&
           selection_set_span(selection, settings->since, settings->until) &&
           selection_check(selection);
}

static bool select_record(Stage *stage, const Record *record, void *context) {
    Selector *selector = context;
    return selection_apply(&selector->selection, record,
                           selector->spool != NULL ? &selector->spool->bytes : stage->out);
}

static bool write_part(Stage *stage, Spool *spool, const Settings *settings) {
    Labels *labels = NULL;
    size_t count = 0, capacity = 0;
    const Record *record = NULL;
    while (spool_next(spool, &record)) {
        if (is_reading_or_fix(record)) {
            RESERVE(labels, capacity, count + 1);
            labels[count++] = record->labels;
        }
    }
    HoldOut hold_out = {(HoldOutKind)settings->kind, settings->share,
                        .seed = (uint64_t)settings->seed};
    bool *held = NEW(bool, count);
    bool ok = hold_out_choose(&hold_out, labels, count, held);
    for (size_t i = 0; ok && spool_next(spool, &record);) {
        if (!is_reading_or_fix(record) || held[i++] == (settings->part == PART_TEST)) {
            ok = stage_pass(stage, record) && output_commit(&stage->output);
        }
    }
    if (ok && settings->kind == HOLD_OUT_AUTO) {
        note("held out by %s: %zu of %zu", hold_out_names[hold_out.kind], hold_out.held_unit_count,
             hold_out.unit_count);
    }
    free(held);
    free(labels);
    return ok;
}

static bool run(Stage *stage, const Settings *settings) {
    Spool spool = {0};
    Selector selector = {.spool = settings->kind != NOT_GIVEN ? &spool : NULL};
    if (!configure(&selector.selection, settings)) {
        selection_free(&selector.selection);
        usage_error("%s", failure_message());
    }
    stage->reader.salvage = settings->salvage;
    const bool ok = stage_open_filter(stage) && stage_write_head(stage, NULL) &&
                    stage_each(stage, select_record, &selector) &&
                    (selector.spool == NULL || write_part(stage, &spool, settings)) &&
                    selection_finish(&selector.selection);
    if (ok && stage->reader.cut_count > 0) {
        note("cuts passed over: %zu; records recovered: %zu", stage->reader.cut_count,
             selector.selection.seen);
    }
    selection_free(&selector.selection);
    spool_free(&spool);
    return ok;
}

int main(int argc, char **argv) {
    static const char *const parts[] = {"train", "test", NULL};
    Settings settings = {.kind = NOT_GIVEN, .part = NOT_GIVEN, .share = 0.2, .seed = 1};
    const Option options[] = {
        {"where", "TEST", "keep records that pass, such as zone=hall or 'x<5'",
         .words = &settings.where},
        {"drop", "TEST", "drop records that pass every such test", .words = &settings.drop},
        {"device", "NAME", "keep this device", .words = &settings.devices},
        {"since", "TIME", "keep records from this time, or from +SECONDS after the first",
         .text = &settings.since},
        {"until", "TIME", "keep records before this time", .text = &settings.until},
        {"cut", "FROM,TO", "drop this stretch of time", .words = &settings.cuts},
        {"anchor", "NAME", "keep this anchor's readings", .words = &settings.anchors},
        {"drop-anchor", "NAME", "drop this anchor's readings", .words = &settings.dropped_anchors},
        {"set", "LABEL=VALUE", "give the kept records this label", .words = &settings.set},
        {"unset", "LABEL", "remove this label", .words = &settings.unset},
        {"hold-out", NULL, "split the records into two parts by this", .choice = &settings.kind,
         .choices = hold_out_names},
        {"part", NULL, "the part to write", .choice = &settings.part, .choices = parts},
        {"share", "SHARE", "how much is held out for the test part", .number = &settings.share,
         .lowest = 0.001, .highest = 0.999},
        SEED_OPTION(&settings.seed),
        {"salvage", NULL, "recover every whole record of a cut recording",
         .flag = &settings.salvage},
        {0},
    };
    const Command command = {"rssi-select", "[FILE]...", "Cut, relabel, split or salvage a stream.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    return stage_finish(&stage, run(&stage, &settings));
}
