#include "model/neighbours.h"
#include "train/learners.h"

enum { ROW_LIMIT = 20000 }; // for the ensemble, where more rows cost time and add little

typedef struct {
    size_t k, sharpness;
} Voting;

static const Voting votings[] = {{16, 3}, {7, 2}, {48, 4}};

static size_t terms_of(const Lesson *lesson, Metric metric, const Row *row, Term *terms) {
    return metric_terms(metric, &lesson->survey->frame, &row->print,
                        survey_features(lesson->survey, row), terms);
}

static void pack_rows(const Lesson *lesson, Metric metric, size_t count, Map *member) {
    const size_t columns = metric_columns(metric, &lesson->survey->frame);
    Term *terms = NEW(Term, columns + 1);
    pack_double(map_key(member, "match_limit"), lesson->match_limit);
    uint32_t *starts = NEW(uint32_t, columns + 2); // shifted by one until the rows are filled in
    Places places = {.pitch = 0.05F};
    for (size_t i = 0; i < count; i++) {
        const Row *row = lesson->rows[(uint64_t)i * lesson->count / count];
        places_add(&places, row->spot, row->area);
        for (size_t j = terms_of(lesson, metric, row, terms); j-- > 0;) {
            starts[terms[j].column + 2]++;
        }
    }
    for (size_t column = 0; column < columns; column++) {
        starts[column + 2] += starts[column + 1];
    }
    const size_t total = starts[columns + 1];
    uint32_t *rows = NEW(uint32_t, total);
    float *values = NEW(float, total);
    for (size_t i = 0; i < count; i++) {
        const Row *row = lesson->rows[(uint64_t)i * lesson->count / count];
        for (size_t j = terms_of(lesson, metric, row, terms); j-- > 0;) {
            const size_t at = starts[terms[j].column + 1]++;
            rows[at] = (uint32_t)i;
            values[at] = terms[j].value;
        }
    }
    pack_size(map_key(member, "parameters"), total);
    pack_string(map_key(member, "metric"), metric_names[metric]);
    places_pack(map_key(member, "places"), &places);
    pack_bin(map_key(member, "starts"), starts, (columns + 1) * sizeof *starts);
    pack_bin(map_key(member, "rows"), rows, total * sizeof *rows);
    pack_floats(map_key(member, "values"), values, total);
    places_free(&places);
    free(values);
    free(rows);
    free(starts);
    free(terms);
}

static void pack_voting(Voting voting, Map *member) {
    pack_size(map_key(member, "k"), voting.k);
    pack_size(map_key(member, "sharpness"), voting.sharpness);
}

static bool fit_plain(const Learner *learner, Lesson *lesson, Map *member) {
    pack_voting((Voting){*(const size_t *)learner->settings, 1}, member);
    pack_rows(lesson, METRIC_EUCLIDEAN, lesson->count, member);
    return true;
}

static bool fit_tuned(const Learner *learner, Lesson *lesson, Map *member) {
    (void)learner;
    const Metric metric = lesson->survey->frame.norm != NULL ? METRIC_SORENSEN : METRIC_EUCLIDEAN;
    pack_voting(votings[lesson->variant], member);
    pack_rows(lesson, metric, smaller(lesson->count, ROW_LIMIT), member);
    return true;
}

static void vary(void *state, size_t variant) {
    neighbours_set_vote(state, votings[variant].k, votings[variant].sharpness);
}

Learner plain_neighbours_learner(const size_t *k) {
    return (Learner){"k-NN", &neighbours_member, fit_plain, k, .variant_count = 1};
}

Learner tuned_neighbours_learner(void) {
    return (Learner){"neighbours", &neighbours_member,
                     fit_tuned,    .variant_count = COUNT_OF(votings),
                     .vary = vary, .copies = 1};
}
