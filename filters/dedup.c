#include "cli/stage.h"
#include "math/thinning.h"

#include <math.h>

typedef struct {
    Thinning thinning;
    size_t dropped;
} Dedup;

static bool keep_or_drop(Stage *stage, const Record *record, void *context) {
    Dedup *dedup = context;
    const Labels *labels = &record->labels;
    if (record->type == RECORD_FIX) {
        return record_expect(record, RECORD_SCAN);
    }
    if (has_position(labels)) {
        const size_t index =
            thinning_add(&dedup->thinning, labels->floor, labels->x, labels->y, labels->z);
        const KeptPoint *kept = &dedup->thinning.kept[index];
        if (kept->x != labels->x || kept->y != labels->y || kept->z != labels->z) {
            dedup->dropped++;
            return true;
        }
    }
    return stage_pass(stage, record);
}

int main(int argc, char **argv) {
    double threshold = 1.5;
    double scale = NAN;
    const Option options[] = {
        {"threshold", "METRES", "least distance between kept points", .number = &threshold,
         .highest = 1e9},
        METRES_PER_UNIT_OPTION(&scale),
        {0},
    };
    const Command command = {"dedup", "[FILE]...",
                             "Thin a survey to points that lie a threshold apart.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    bool ok = stage_open_filter(&stage) && stage_set_scale(&stage, scale) &&
              stage_write_head(&stage, NULL);
    Dedup dedup = {.thinning.spacing = threshold / head_scale(&stage.reader.head)};
    ok = ok && stage_each(&stage, keep_or_drop, &dedup);
    if (ok && dedup.dropped > 0) {
        note("kept %zu points; dropped %zu records within %g m of one", dedup.thinning.count,
             dedup.dropped, threshold);
    }
    thinning_free(&dedup.thinning);
    return stage_finish(&stage, ok);
}
