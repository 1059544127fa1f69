#include "eval/scorecard.h"
#include "eval/table.h"

#include <math.h>

enum { ROW_LIMIT = 32, MATRIX_LIMIT = 12, LISTED_MISTAKES = 20 };

static const char METRES[] = "%.2f m";
static const char PERCENT[] = "%.1f %%";
static const char COUNT[] = "%.0f";

// One stream's figures. Every column has the same rows; one that is NaN throughout is left out.
typedef struct {
    struct {
        const char *title, *format;
        double value;
    } rows[ROW_LIMIT];
    size_t count;
} Column;

static void add(Column *column, const char *title, const char *format, double value) {
    column->rows[column->count].title = title;
    column->rows[column->count].format = format;
    column->rows[column->count++].value = value;
}

static void add_errors(Column *column, const char *title, const Sample *errors) {
    const Summary summary = sample_summary(errors);
    add(column, title, METRES, summary.mean);
    add(column, "  median", METRES, summary.median);
    add(column, "  75th percentile", METRES, summary.p75);
    add(column, "  95th percentile", METRES, summary.p95);
}

// Room changes mean nothing in a survey of standing points, or among scattered scans.
static bool is_walk(const Score *score) {
    const ChangeCounts total = changes_total(&score->changes);
    return score_main_class(score) == 0 && score->confusions[1].total == 0 &&
           total.scans > 3 * total.true_changes && total.seconds > 0;
}

static void add_changes(Column *column, const Score *score) {
    const ChangeCounts total = changes_total(&score->changes);
    const double shown = is_walk(score) ? 1 : NAN;
    add(column, "true room changes", COUNT, shown * (double)total.true_changes);
    add(column, "  missed", COUNT, shown * (double)(total.true_changes - total.followed));
    add(column, "  mean delay", "%.1f s", shown * changes_mean_delay(&total));
    add(column, "false room changes", COUNT, shown * (double)total.false_changes);
}

static Column column_of(const Score *score, bool some_unanswered) {
    static const char *const hit_titles[CLASS_KINDS] = {"right zone", "right point", "right floor"};
    Column column = {0};
    const size_t away = score->by_status[STATUS_AWAY];
    add(&column, "scans", COUNT, (double)score->scans);
    add(&column, "  unknown place", COUNT, (double)score->by_status[STATUS_UNKNOWN]);
    add(&column, "  no answer", COUNT, (double)score->unanswered);
    add(&column, "times away", COUNT, away > 0 ? (double)away : NAN);
    add_errors(&column, some_unanswered ? "mean error, all scans" : "mean error", &score->all);
    add_errors(&column, "mean error, answered scans",
               some_unanswered ? &score->answered : &(Sample){0});
    for (size_t kind = 0; kind < CLASS_KINDS; kind++) {
        add(&column, hit_titles[kind], PERCENT, 100 * confusion_hit_rate(&score->confusions[kind]));
    }
    add(&column, "truth within radius", PERCENT, 100 * score_coverage(score));
    add(&column, "  median radius", METRES, sample_summary(&score->radii).median);
    const ConfidenceBin confidence = score_confidence(score);
    add(&column, "mean confidence", PERCENT, 100 * share_of(confidence.sum, confidence.count));
    add(&column, "  calibration error", PERCENT, 100 * score_calibration_error(score));
    add_changes(&column, score);
    return column;
}

static Table figures_of(const Score *scores, size_t count) {
    bool some_unanswered = false;
    bool simulated = false;
    for (size_t i = 0; i < count; i++) {
        simulated |= scores[i].simulated;
        some_unanswered |= scores[i].answered.count != scores[i].all.count;
    }
    Table table = {0};
    Column *columns = NEW(Column, count);
    table_text(&table, text_of(simulated ? "(simulated data)" : ""));
    for (size_t i = 0; i < count; i++) {
        columns[i] = column_of(&scores[i], some_unanswered);
        table_text(&table, scores[i].name);
    }
    for (size_t row = 0; row < columns->count; row++) {
        bool shown = false;
        for (size_t i = 0; i < count; i++) {
            shown |= !isnan(columns[i].rows[row].value);
        }
        if (shown) {
            table_end_row(&table);
            table_text(&table, text_of(columns->rows[row].title));
        }
        for (size_t i = 0; shown && i < count; i++) {
            table_number(&table, columns[i].rows[row].format, columns[i].rows[row].value);
        }
    }
    free(columns);
    return table;
}

static Text answer_name(const Confusion *confusion, size_t answer) {
    return answer < confusion->names.count ? confusion->names.items[answer] : text_of("(none)");
}

static void fill_matrix(Table *table, const Confusion *confusion) {
    const size_t classes = confusion->names.count;
    const size_t columns = classes + (confusion->answered < confusion->total);
    size_t *matrix = confusion_matrix(confusion);
    table_cell(table, "truth \\ answer");
    for (size_t answer = 0; answer < columns; answer++) {
        table_text(table, answer_name(confusion, answer));
    }
    for (size_t truth = 0; truth < classes; truth++) {
        table_end_row(table);
        table_text(table, confusion->names.items[truth]);
        for (size_t answer = 0; answer < columns; answer++) {
            const size_t count = matrix[truth * (classes + 1) + answer];
            table_cell(table, count > 0 ? "%zu" : ".", count);
        }
    }
    free(matrix);
}

static int commonest_first(const void *left, const void *right) {
    const ConfusionCell *a = *(const ConfusionCell *const *)left;
    const ConfusionCell *b = *(const ConfusionCell *const *)right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : (a > b) - (a < b);
}

static void fill_mistakes(Table *table, const Confusion *confusion) {
    const ConfusionCell **mistakes = NEW(const ConfusionCell *, confusion->pairs.count);
    size_t count = 0;
    for (size_t i = 0; i < confusion->pairs.count; i++) {
        if (confusion->cells[i].truth != confusion->cells[i].answer) {
            mistakes[count++] = &confusion->cells[i];
        }
    }
    qsort(mistakes, count, sizeof(const ConfusionCell *), commonest_first);
    table->left_columns = 2;
    table_cell(table, "truth");
    table_cell(table, "most often mistaken for");
    table_cell(table, "scans");
    for (size_t i = 0; i < smaller(count, LISTED_MISTAKES); i++) {
        table_end_row(table);
        table_text(table, confusion->names.items[mistakes[i]->truth]);
        table_text(table, answer_name(confusion, mistakes[i]->answer));
        table_cell(table, "%zu", mistakes[i]->count);
    }
    free(mistakes);
}

static void fill_calibration(Table *table, const Score *score) {
    table_cell(table, "confidence");
    table_cell(table, "scans");
    table_cell(table, "right");
    for (size_t i = 0; i < CONFIDENCE_BINS; i++) {
        const ConfidenceBin *bin = &score->bins[i];
        if (bin->count > 0) {
            table_end_row(table);
            table_cell(table, "%zu to %zu %%", 100 * i / CONFIDENCE_BINS,
                       100 * (i + 1) / CONFIDENCE_BINS);
            table_cell(table, "%zu", bin->count);
            table_number(table, PERCENT, 100 * share_of((double)bin->hits, bin->count));
        }
    }
}

static void fill_devices(Table *table, const Changes *changes) {
    static const char *const titles[] = {"device", "true changes", "missed", "mean delay",
                                         "false changes"};
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        table_text(table, text_of(titles[i]));
    }
    for (size_t i = 0; i < changes->devices.count; i++) {
        const ChangeCounts *counts = &changes->by_device[i].counts;
        table_end_row(table);
        table_text(table, changes->devices.items[i]);
        table_cell(table, "%zu", counts->true_changes);
        table_cell(table, "%zu", counts->true_changes - counts->followed);
        table_number(table, "%.1f s", changes_mean_delay(counts));
        table_cell(table, "%zu", counts->false_changes);
    }
}

static void print_under(const Score *score, const char *subject, Table *table, Buffer *out) {
    Table heading = {0};
    table_end_row(&heading);
    table_cell(&heading, "%.*s, by %s:", SHOWN(score->name), subject);
    table_finish(&heading, out);
    table_finish(table, out);
}

static void print_details(const Score *score, Buffer *out) {
    Table table = {0};
    for (size_t kind = 0; kind < CLASS_KINDS; kind++) {
        const Confusion *confusion = &score->confusions[kind];
        if (confusion->answered > 0) {
            (confusion->names.count <= MATRIX_LIMIT ? fill_matrix : fill_mistakes)(&table,
                                                                                   confusion);
            print_under(score, field_names[class_fields[kind]].data, &table, out);
        }
    }
    if (score_confidence(score).count > 0) {
        fill_calibration(&table, score);
        print_under(score, "confidence", &table, out);
    }
    if (is_walk(score) && score->changes.devices.count > 1) {
        fill_devices(&table, &score->changes);
        print_under(score, "device", &table, out);
    }
}

void scorecard_table(const Score *scores, size_t count, bool in_detail, Buffer *out) {
    Table table = figures_of(scores, count);
    table_finish(&table, out);
    for (size_t i = 0; in_detail && i < count; i++) {
        print_details(&scores[i], out);
    }
}

void scorecard_html(const Score *scores, size_t count, Buffer *out) {
    Table table = figures_of(scores, count);
    table_finish_html(&table, out);
}
