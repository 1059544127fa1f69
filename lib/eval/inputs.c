#include "eval/inputs.h"

size_t input_count(const Stage *stage) {
    return larger(1, stage->arguments.operand_count);
}

Text input_name(const Stage *stage, const Words *names, size_t index) {
    if (names->count > input_count(stage)) {
        usage_error("more names than inputs; give one --name for each FILE");
    }
    if (index < names->count) {
        return text_of(names->items[index]);
    }
    const Arguments *arguments = &stage->arguments;
    if (arguments->operand_count == 0 || strcmp(arguments->operands[index], "-") == 0) {
        return text_of("fixes");
    }
    // The folder is kept where it alone tells two inputs apart.
    const char *path = arguments->operands[index];
    const char *name = basename(path);
    for (size_t other = 0; other < arguments->operand_count; other++) {
        if (other != index && strcmp(basename(arguments->operands[other]), name) == 0) {
            return text_of(path);
        }
    }
    const char *dot = strrchr(name, '.');
    return dot != NULL && dot != name ? (Text){name, (size_t)(dot - name)} : text_of(name);
}

bool input_open(Stage *stage, size_t index) {
    const Arguments all = stage->arguments;
    if (all.operand_count > 0) {
        stage->arguments.operands += index;
        stage->arguments.operand_count = 1;
    }
    reader_free(&stage->reader);
    stage->reader = (Reader){0};
    const bool opened = stage_open_input(stage);
    stage->arguments = all;
    return opened;
}

static bool add_fix(Stage *stage, const Record *record, void *score) {
    (void)stage;
    return score_add(score, record);
}

bool score_inputs(Stage *stage, const Words *names, Score **scores) {
    *scores = NEW(Score, input_count(stage));
    for (size_t i = 0; i < input_count(stage); i++) {
        Score *score = &(*scores)[i];
        const Text name = input_name(stage, names, i);
        if (!input_open(stage, i)) {
            return false;
        }
        score_start(score, name, &stage->reader.head);
        if (!stage_each(stage, add_fix, score)) {
            return false;
        }
        if (!score_finish(score)) {
            return fail_at("%s", stage->reader.name);
        }
    }
    return true;
}

void scores_free(Score *scores, size_t count) {
    for (size_t i = 0; scores != NULL && i < count; i++) {
        score_free(&scores[i]);
    }
    free(scores);
}
