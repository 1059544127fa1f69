#include "base/anchor.h"
#include "cli/fitting.h"
#include "ingest/anchor_file.h"
#include "steps/norm.h"

static bool list_anchors(NormFitter *fitter, const char *path, const Words *names) {
    AnchorFile file = {0};
    bool ok = path == NULL || anchor_file_read(&file, path);
    size_t index = 0;
    for (size_t i = 0; ok && i < file.names.count; i++) {
        ok = anchor_add(&fitter->anchors, file.names.items[i], &index);
    }
    for (size_t i = 0; ok && i < names->count; i++) {
        const Text name = text_of(names->items[i]);
        ok = (text_is_utf8(name) || fail("an anchor's name is not UTF-8")) &&
             anchor_add(&fitter->anchors, name, &index);
    }
    fitter->anchors_given = fitter->anchors.count > 0;
    anchor_file_free(&file);
    return ok;
}

int main(int argc, char **argv) {
    const char *from = NULL;
    const char *path = NULL;
    Words names = {0};
    const Option options[] = {
        {"anchors", "FILE", "use the anchors of this table, in its order", .text = &path,
         .unrecorded = true},
        {"anchor", "NAME", "use this anchor; repeat it for each, in order", .words = &names,
         .unrecorded = true},
        FROM_OPTION(&from),
        {0},
    };
    const Command command = {"rssi-norm", "[FILE]...",
                             "Turn each scan's readings into a fixed row of strengths.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (from != NULL && (path != NULL || names.count > 0)) {
        usage_error("--from takes the anchors from the model, so give no others");
    }
    NormFitter fitter = {0};
    const Fitting fitting = {&norm_transform, norm_observe, norm_pack, &fitter};
    const bool ok =
        list_anchors(&fitter, path, &names) && stage_run_transform(&stage, &fitting, from);
    norm_fitter_free(&fitter);
    return stage_finish(&stage, ok);
}
