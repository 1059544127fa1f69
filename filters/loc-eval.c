#include "eval/inputs.h"
#include "eval/scorecard.h"

static struct {
    Words names;
    bool json, html, brief;
} settings;

static const Option options[] = {
    NAME_OPTION(&settings.names),
    {"brief", NULL, "leave out the tables by zone, confidence and device", .flag = &settings.brief},
    {"json", NULL, "print one line of JSON for each input", .flag = &settings.json},
    {"html", NULL, "print the brief table as HTML", .flag = &settings.html},
    {0},
};

static const Command command = {
    .name = "loc-eval",
    .operands = "[FILE]...",
    .summary = "Score fixes against the truth that they carry, each FILE in its own column.",
    .options = options,
};

static void print(const Score *scores, size_t count, Buffer *out) {
    for (size_t i = 0; i < count; i++) {
        const Score *score = &scores[i];
        if (score->scans != scores->scans) {
            note("%.*s has %zu scans and %.*s has %zu; compare methods on the same scans",
                 SHOWN(scores->name), scores->scans, SHOWN(score->name), score->scans);
        }
        if (score->all.count < score->answered.count) {
            note("%.*s: no error over all scans, as its head gives no centroid for the unanswered",
                 SHOWN(score->name));
        }
        if (settings.json) {
            scorecard_json(score, out);
        }
    }
    if (settings.html) {
        scorecard_html(scores, count, out);
    } else if (!settings.json) {
        scorecard_table(scores, count, !settings.brief, out);
    }
}

int main(int argc, char **argv) {
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (settings.json && settings.html) {
        usage_error("give --json or --html, not both");
    }
    Score *scores = NULL;
    const bool ok =
        stage_open_output(&stage, WRITES_TEXT) && score_inputs(&stage, &settings.names, &scores);
    if (ok) {
        print(scores, input_count(&stage), stage.out);
    }
    scores_free(scores, input_count(&stage));
    return stage_finish(&stage, ok);
}
