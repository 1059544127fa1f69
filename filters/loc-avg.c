#include "base/anchor.h"
#include "cli/stage.h"
#include "steps/averager.h"
#include "steps/chain.h"

static bool add(Stage *stage, const Record *record, void *averager) {
    if (record->type == RECORD_SCAN) {
        return averager_add(averager, record);
    }
    return record_expect(record, RECORD_SCAN) && stage_pass(stage, record);
}

int main(int argc, char **argv) {
    int64_t strongest = 0;
    const Option options[] = {
        {"strongest", "N", "keep only the N strongest anchors of each point", .integer = &strongest,
         .lowest = 1, .highest = ANCHOR_LIMIT},
        {0},
    };
    const Command command = {"loc-avg", "[FILE]...",
                             "Average a survey's scans into one for each point and power.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    Chain chain = {0};
    bool ok = stage_open_filter(&stage) && chain_load(&chain, &stage.reader.head);
    if (ok && chain.count > 1) {
        ok = fail("cannot keep the features of %s in step with the readings; put loc-avg before it",
                  chain.steps[1].kind->stage);
    }
    Averager averager = {.strongest = (size_t)strongest, .norm = chain.norm};
    ok = ok && stage_write_head(&stage, NULL) && stage_each(&stage, add, &averager);
    if (ok) {
        averager_emit(&averager, stage.out);
    }
    averager_free(&averager);
    chain_free(&chain);
    return stage_finish(&stage, ok);
}
