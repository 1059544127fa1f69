#include "cli/fitting.h"
#include "math/lapack.h"
#include "steps/pca_fit.h"

int main(int argc, char **argv) {
    lapack_without_threads(argv);
    PcaFitter fitter = {0};
    const char *from = NULL;
    const Option options[] = {
        {"components", "N", "keep this many (default: 95% of the variance, but at most 50)",
         .integer = &fitter.components, .lowest = 1, .highest = 4096},
        {"variance", "SHARE", "keep the fewest that explain this share of the variance",
         .number = &fitter.variance, .lowest = 1e-6, .highest = 1},
        FROM_OPTION(&from),
        {0},
    };
    const Command command = {"pca", "[FILE]...", "Replace features by their principal components.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (from != NULL && (fitter.components > 0 || fitter.variance > 0)) {
        usage_error("--from takes the components from the model");
    }
    const Fitting fitting = {&pca_transform, pca_observe, pca_pack, &fitter};
    const bool ok = stage_run_transform(&stage, &fitting, from);
    sample_free(&fitter.sample);
    return stage_finish(&stage, ok);
}
