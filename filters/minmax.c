#include "steps/minmax.h"
#include "cli/fitting.h"

int main(int argc, char **argv) {
    MinmaxFitter fitter = {0};
    const char *from = NULL;
    const Option options[] = {
        {"shared", NULL, "use one range for all columns", .flag = &fitter.shared},
        FROM_OPTION(&from),
        {0},
    };
    const Command command = {"minmax", "[FILE]...", "Scale each column of features to [0, 1].",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    const Fitting fitting = {&minmax_transform, minmax_observe, minmax_pack, &fitter};
    const bool ok = stage_run_transform(&stage, &fitting, from);
    minmax_fitter_free(&fitter);
    return stage_finish(&stage, ok);
}
