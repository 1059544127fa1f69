#include "featx/featx.h"
#include "cli/fitting.h"

int main(int argc, char **argv) {
    FeatxFitter fitter = {.extractor = -1};
    const char *weights = NULL, *from = NULL;
    const Option options[] = {
        {"features", NULL, "the network, or the pixels themselves (default vgg19)",
         .choice = &fitter.extractor, .choices = featx_names},
        {"weights", "FILE", "a safetensors file to use instead of the one from fetch-weights",
         .text = &weights, .unrecorded = true},
        FROM_OPTION(&from),
        {0},
    };
    const Command command = {"featx", "[FILE]...",
                             "Describe each image by the activations of a pretrained network.",
                             .options = options};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (from != NULL && fitter.extractor >= 0) {
        usage_error("--from takes the features from the model; leave out --features");
    }
    if (from == NULL && fitter.extractor < 0) {
        fitter.extractor = FEATX_VGG19;
    }
    if (weights != NULL && fitter.extractor == FEATX_PIXELS) {
        usage_error("pixels have no weights; leave out --weights");
    }
    featx_use_weights(weights);
    const Fitting fitting = {&featx_transform, featx_observe, featx_pack, &fitter,
                             .first_scan_only = true};
    const bool ok = (from != NULL || featx_check_weights(&fitter)) &&
                    stage_run_transform(&stage, &fitting, from);
    return stage_finish(&stage, ok);
}
