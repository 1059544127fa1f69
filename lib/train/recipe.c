#include "train/recipe.h"

#include "math/threads.h"
#include "train/judging.h"
#include "train/learners.h"

#include <stdatomic.h>

enum { QUERIES_AT_ONCE = 64, WHOLE_SURVEY = 999 };

typedef struct {
    size_t learner, fold, copy;
    Buffer member;
    char *failure;
} Job;

typedef struct {
    const Recipe *recipe;
    const Survey *survey;
    Trials trials;
    Opinion *opinions[MEMBER_LIMIT]; // of each learner: variant after variant
    size_t variants[MEMBER_LIMIT];
    Weights weights;
    Score scores[MEMBER_LIMIT + 1]; // the last is the model's
    Calibration calibration;
    double match_limit;
    Job *jobs;
    size_t job_count, job_capacity;
    atomic_size_t jobs_done;
} Run;

Learner *recipe_add(Recipe *recipe, Learner learner, float prior) {
    learner.prior = learner.area_prior = prior;
    recipe->learners[recipe->count] = learner;
    return &recipe->learners[recipe->count++];
}

void recipe_add_silent_map(Recipe *recipe, const Survey *survey) {
    if (survey->frame.norm != NULL) {
        Learner *map = recipe_add(recipe, radio_map_learner(), 0);
        map->variant_count = 1;
        map->judges = true;
    }
}

static bool fit(const Run *run, Job *job) {
    const Survey *survey = run->survey;
    const Learner *learner = &run->recipe->learners[job->learner];
    const bool rehearsal = job->fold != WHOLE_SURVEY;
    const Row **rows = NEW(const Row *, survey->count);
    Lesson lesson = {survey,
                     rows,
                     .variant = run->variants[job->learner],
                     .match_limit = learner->recognises ? run->match_limit : 0,
                     .random = random_seeded(
                         run->recipe->seed,
                         (job->fold * MEMBER_LIMIT + job->learner) * MEMBER_LIMIT + job->copy),
                     .is_rehearsal = rehearsal,
                     .shows_progress = !rehearsal && job == run->jobs};
    for (size_t i = 0; i < survey->count; i++) {
        if (!rehearsal || run->trials.folds[i] != job->fold) {
            rows[lesson.count++] = &survey->rows[i];
        }
    }
    Map member = map_begin_record(&job->member, "member");
    pack_string(map_key(&member, "kind"), learner->kind->name);
    const float copies = (float)larger(learner->copies, 1);
    pack_double(map_key(&member, "weight"), run->weights.spots[job->learner] / copies);
    pack_double(map_key(&member, "area_weight"), run->weights.areas[job->learner] / copies);
    pack_bool(map_key(&member, "judges"), learner->judges);
    const bool ok = learner->fit(learner, &lesson, &member);
    free((void *)rows);
    return ok;
}

// The member answers from its packed form, so what is validated is what locate will run.
static bool rehearse(const Run *run, Job *job) {
    const Learner *learner = &run->recipe->learners[job->learner];
    const Trials *trials = &run->trials;
    const size_t end = trials->fold_starts[job->fold + 1];
    Document document = {0};
    Member member = {0};
    const bool ok = document_parse(&document, buffer_text(&job->member)) &&
                    member_load(&member, &document.root, &run->survey->frame);
    for (size_t variant = 0; ok && variant < learner->variant_count; variant++) {
        if (variant > 0) {
            learner->vary(member.state, variant);
        }
        for (size_t at = trials->fold_starts[job->fold]; at < end; at += QUERIES_AT_ONCE) {
            const Queries queries = {trials->prints + at,
                                     trials->features + at * run->survey->frame.width,
                                     smaller(QUERIES_AT_ONCE, end - at)};
            member.kind->opine(member.state, &queries,
                               run->opinions[job->learner] + variant * trials->count + at);
        }
    }
    member_free(&member);
    document_free(&document);
    buffer_free(&job->member);
    return ok;
}

static void work(void *context, size_t index) {
    Run *run = context;
    Job *job = &run->jobs[index];
    if (!fit(run, job) || (job->fold != WHOLE_SURVEY && !rehearse(run, job))) {
        job->failure = text_copy(text_of(failure_message()));
    }
    if (job->fold != WHOLE_SURVEY) {
        progress("validating: %zu%%", 100 * ++run->jobs_done / run->job_count);
    }
}

static void add_job(Run *run, Job job) {
    RESERVE(run->jobs, run->job_capacity, run->job_count + 1);
    run->jobs[run->job_count++] = job;
}

static bool run_jobs(Run *run, Buffer *model) {
    parallel_for(run->job_count, work, run);
    bool ok = true;
    for (size_t i = 0; i < run->job_count; i++) {
        Job *job = &run->jobs[i];
        ok = ok && (job->failure == NULL || fail("%s", job->failure));
        buffer_append_text(model, buffer_text(&job->member));
        buffer_free(&job->member);
        free(job->failure);
    }
    run->job_count = 0;
    return ok;
}

static void judge(Run *run) {
    const Recipe *recipe = run->recipe;
    const size_t count = run->trials.count;
    const Site *site = &run->survey->site;
    const Jury jury = {site, &run->trials, !site->regresses};
    Opinion *chosen = NEW(Opinion, recipe->count * count);
    const Opinion *judged = NULL;
    for (size_t i = 0; i < recipe->count; i++) {
        run->variants[i] =
            jury_choose_variant(&jury, run->opinions[i], recipe->learners[i].variant_count);
        memcpy(chosen + i * count, run->opinions[i] + run->variants[i] * count,
               count * sizeof *chosen);
        run->scores[i] = jury_score(&jury, chosen + i * count);
        judged = recipe->learners[i].judges ? chosen + i * count : judged;
        if (recipe->learners[i].recognises) {
            run->match_limit = jury_match_limit(&jury, chosen + i * count);
        }
    }
    if (!recipe->keeps_priors && site->regresses) {
        jury_choose_weights(&jury, chosen, run->weights.spots, recipe->count);
    }
    if (!recipe->keeps_priors && site->area_count > 1) {
        jury_choose_weights(&(Jury){site, &run->trials, true}, chosen, run->weights.areas,
                            recipe->count);
    }
    Opinion *blended = opinions_new(count, jury.site);
    jury_blend(&jury, chosen, &run->weights, recipe->count, blended);
    run->scores[recipe->count] = jury_score(&jury, blended);
    run->calibration = jury_calibrate(&jury, blended, judged);
    free(blended);
    free(chosen);
}

static bool validate(Run *run, Buffer *model) {
    const Recipe *recipe = run->recipe;
    trials_plan(&run->trials, run->survey, recipe->validation_share, recipe->seed);
    if (run->trials.count == 0) {
        if (recipe->validation_share > 0) {
            note("the survey is too small to hold any of it out, so fixes will carry no radius or "
                 "confidence");
        }
        return true;
    }
    for (size_t i = 0; i < recipe->count; i++) {
        run->opinions[i] =
            opinions_new(recipe->learners[i].variant_count * run->trials.count, &run->survey->site);
        for (size_t fold = 0; fold < run->trials.fold_count; fold++) {
            add_job(run, (Job){i, fold});
        }
    }
    if (!run_jobs(run, model)) {
        return false;
    }
    judge(run);
    return true;
}

static void report_score(const Run *run, const char *name, Score score, Buffer *model,
                         Buffer *line) {
    const Site *site = &run->survey->site;
    Map entry = map_begin(model);
    pack_string(map_key(&entry, "method"), name);
    buffer_printf(line, "%s%s", line->size > 0 ? "; " : "", name);
    if (!isnan(score.error)) {
        const double metres = score.error * site->unit * run->recipe->metres_per_unit;
        pack_double(map_key(&entry, "mean"), metres);
        buffer_printf(line, " %.2f m", metres);
    }
    if (!isnan(score.hit_rate)) {
        const Labels *area = &site->areas[0];
        pack_double(map_key(&entry, "hit_rate"), score.hit_rate);
        buffer_printf(line, "%s %.0f%% of %s", isnan(score.error) ? "" : ",", 100 * score.hit_rate,
                      has_label(area, FIELD_ZONE)    ? "zones"
                      : has_label(area, FIELD_POINT) ? "points"
                                                     : "floors");
    }
}

static void report(const Run *run, Buffer *model) {
    const Recipe *recipe = run->recipe;
    Map part = map_begin_record(model, "calibration");
    calibration_pack(&part, &run->calibration);
    if (run->trials.count == 0) {
        return;
    }
    size_t baselines = 0;
    for (size_t i = 0; i < recipe->count; i++) {
        baselines += recipe->learners[i].copies == 0;
    }
    Buffer line = {0};
    pack_array(map_key(&part, "expected"), 1 + baselines);
    report_score(run, "this model", run->scores[recipe->count], model, &line);
    for (size_t i = 0; i < recipe->count; i++) {
        if (recipe->learners[i].copies == 0) {
            report_score(run, recipe->learners[i].name, run->scores[i], model, &line);
        }
    }
    note("to expect %s: %s", run->survey->spatial ? "at unsurveyed points" : "on new recordings",
         line.data);
    buffer_free(&line);
}

bool recipe_train(const Recipe *recipe, const Survey *survey, Buffer *model) {
    if (survey_is_custom(survey)) {
        note("a custom stage made these features, so the readings are not used or augmented, and "
             "that stage must also run before locate");
    }
    Run run = {.recipe = recipe, .survey = survey};
    for (size_t i = 0; i < recipe->count; i++) {
        run.weights.spots[i] = survey->site.regresses ? recipe->learners[i].prior : 0;
        run.weights.areas[i] = survey->site.area_count > 1 ? recipe->learners[i].area_prior : 0;
    }
    survey_pack(model, survey);
    bool ok = validate(&run, model);
    for (size_t i = 0; ok && i < recipe->count; i++) {
        const bool is_used = run.weights.spots[i] > 0 || run.weights.areas[i] > 0 ||
                             recipe->learners[i].judges || recipe->learners[i].recognises;
        for (size_t copy = 0; is_used && copy < recipe->learners[i].copies; copy++) {
            add_job(&run, (Job){i, WHOLE_SURVEY, copy});
        }
    }
    ok = ok && run_jobs(&run, model);
    if (ok) {
        report(&run, model);
    }
    for (size_t i = 0; i < recipe->count; i++) {
        free(run.opinions[i]);
    }
    free(run.jobs);
    trials_free(&run.trials);
    return ok && model_file_seal(model);
}
