#include "cli/fitting.h"
#include "math/kmeans_choice.h"
#include "steps/zoning.h"
#include "stream/emit.h"
#include "stream/spool.h"

#include <stdio.h>

typedef struct {
    ZoneFitter fitter;
    Spool survey;
    Zoning zoning;
    char names[ZONE_LIMIT][12];
    bool zones_are_users; // and not those of an earlier kmeans
    size_t moved_zones;
} Run;

static void write_in_zone(Stage *stage, Run *run, const Record *scan, uint32_t zone) {
    const bool moves = run->zones_are_users && record_has(scan, FIELD_ZONE);
    if (run->names[zone][0] == '\0') {
        snprintf(run->names[zone], sizeof run->names[zone], "Z%u", zone + 1);
    }
    emit_copy(stage->out, scan, BIT(FIELD_ZONE), moves ? 2 : 1);
    pack_string(pack_field(stage->out, FIELD_ZONE), run->names[zone]);
    if (moves) {
        pack_string(stage->out, "given_zone");
        pack_text(stage->out, scan->labels.zone);
        run->moved_zones++;
    }
}

static bool hold(Stage *stage, const Record *record, void *context) {
    (void)stage;
    Run *run = context;
    spool_add(&run->survey, record);
    return record->type == RECORD_SCAN ? zone_fitter_observe(&run->fitter, record)
                                       : record_expect(record, RECORD_SCAN);
}

static bool fit(Stage *stage, Run *run, Buffer *fitted) {
    bool ok = stage_each(stage, hold, run) && zone_fitter_pack(&run->fitter, fitted) &&
              stage_write_head(stage, fitted);
    const uint32_t *zone = run->fitter.zones;
    for (const Record *record; ok && spool_next(&run->survey, &record);) {
        if (record->type == RECORD_SCAN) {
            write_in_zone(stage, run, record, *zone++);
        } else {
            stage_pass(stage, record);
        }
        ok = output_commit(&stage->output);
    }
    return ok;
}

static bool assign(Stage *stage, const Record *record, void *context) {
    Run *run = context;
    uint32_t zone = 0;
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN) && stage_pass(stage, record);
    }
    if (!zoning_find(&run->zoning, record, &zone)) {
        return false;
    }
    write_in_zone(stage, run, record, zone);
    return true;
}

static bool apply(Stage *stage, Run *run, const char *from, Buffer *fitted) {
    Document step = {0};
    const bool ok = stage_saved_step(stage, from, fitted) &&
                    document_parse(&step, buffer_text(fitted)) &&
                    zoning_load(&run->zoning, &step.root) && stage_write_head(stage, fitted) &&
                    stage_each(stage, assign, run);
    document_free(&step);
    return ok;
}

int main(int argc, char **argv) {
    static Run run;
    int64_t zones = 0, most = 16, restarts = 10, rounds = 300, seed = 1;
    int by_scan = 0;
    const char *from = NULL;
    const Option options[] = {
        {"zones", "K", "the number of zones (default: chosen by cross-validation)",
         .integer = &zones, .lowest = 1, .highest = ZONE_LIMIT},
        {"most-zones", "K", "the largest number to try", .integer = &most, .lowest = 2,
         .highest = CHOICE_LIMIT},
        {"by", NULL, "cluster the mean of each survey point, or each scan", .choice = &by_scan,
         .choices = (const char *const[]){"point", "scan", NULL}},
        {"restarts", "N", "keep the best of this many runs", .integer = &restarts, .lowest = 1,
         .highest = 10000},
        {"rounds", "N", "the most rounds in a run", .integer = &rounds, .lowest = 1,
         .highest = 1e6},
        SEED_OPTION(&seed),
        FROM_OPTION(&from),
        {0},
    };
    const Command command = {"kmeans", "[FILE]...", "Cluster features into zones.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (from != NULL && zones > 0) {
        usage_error("--from takes the zones from the model");
    }
    run.fitter = (ZoneFitter){{(size_t)zones, (size_t)restarts, (size_t)rounds, (uint64_t)seed},
                              .most_zones = (size_t)most,
                              .by_scan = by_scan};
    Buffer fitted = {0};
    bool ok = stage_open_filter(&stage);
    run.zones_are_users = ok && head_fitted(&stage.reader.head, "kmeans") == NULL;
    ok = ok && (from != NULL ? apply(&stage, &run, from, &fitted) : fit(&stage, &run, &fitted));
    if (ok && run.moved_zones > 0) {
        note("%zu scans had a zone of your own, now kept as given_zone; to learn those instead, "
             "skip the clustering with --label zone",
             run.moved_zones);
    }
    buffer_free(&fitted);
    zone_fitter_free(&run.fitter);
    spool_free(&run.survey);
    zoning_free(&run.zoning);
    return stage_finish(&stage, ok);
}
