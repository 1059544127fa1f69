// What a model remembers of its making: its epochs, its learning-rate test, its choice of K.
#include "plot/chart.h"
#include "plot/pictures.h"
#include "stream/model_file.h"

#include <stdio.h>

enum { CURVE_LIMIT = 64, KEYED_LIMIT = 7 };

typedef struct {
    Point *points;
    size_t count;
    size_t member; // numbers those that have curves, across all inputs
    bool validates;
    double chosen; // a rate, or NaN
    char name[120];
} Curve;

typedef struct {
    Curve items[CURVE_LIMIT];
    size_t count, member_count;
    Scale across, up;
} Curves;

// Without `xs` the values are those of epochs 1, 2, 3...
static Curve *add_curve(Curves *curves, const Value *xs, const Value *ys, double factor) {
    const size_t count = value_count(ys);
    if (count == 0 || curves->count == CURVE_LIMIT) {
        return NULL;
    }
    Curve *curve = &curves->items[curves->count++];
    *curve = (Curve){NEW(Point, count), count, curves->member_count, .chosen = NAN};
    for (size_t i = 0; i < count; i++) {
        const double x = xs == NULL ? (double)i + 1 : value_number(value_at(xs, i));
        curve->points[i] = (Point){x, factor * value_number(value_at(ys, i))};
        range_add(&curves->across.range, x > 0 ? x : NAN);
        range_add(&curves->up.range, curve->points[i].y);
    }
    return curve;
}

static void add_history(Curves *curves, const Value *member, const char *key, double factor) {
    const Value *history = value_find(member, "history");
    char validation_key[32];
    snprintf(validation_key, sizeof validation_key, "validation_%s", key);
    add_curve(curves, NULL, value_find(history, key), factor);
    Curve *validation = add_curve(curves, NULL, value_find(history, validation_key), factor);
    if (validation != NULL) {
        validation->validates = true;
    }
}

static void add_loss(Curves *curves, const Value *member) {
    add_history(curves, member, "loss", 1);
}

static void add_accuracy(Curves *curves, const Value *member) {
    add_history(curves, member, "accuracy", 100);
}

static void add_rate_test(Curves *curves, const Value *member) {
    const Value *test = value_find(member, "rate_test");
    Curve *curve = add_curve(curves, value_find(test, "rates"), value_find(test, "losses"), 1);
    if (curve != NULL) {
        curve->chosen = value_number(value_find(test, "chosen"));
    }
}

typedef void AddMember(Curves *curves, const Value *member);

static void add_members(Curves *curves, const ModelFile *model, Text name, AddMember *add) {
    const bool several = model_file_part(model, "member", 1) != NULL;
    const Value *member = NULL;
    for (size_t i = 0; (member = model_file_part(model, "member", i)) != NULL; i++) {
        const size_t first = curves->count;
        add(curves, member);
        for (Curve *curve = curves->items + first; curve < curves->items + curves->count; curve++) {
            snprintf(curve->name, sizeof curve->name, several ? "%.*s%smember %zu" : "%.*s",
                     SHOWN(name), name.size > 0 ? ", " : "", i + 1);
        }
        curves->member_count += curves->count > first;
    }
}

static bool load(Curves *curves, Figure *figure, const Request *request, AddMember *add,
                 const char *subject) {
    const Arguments *arguments = &request->stage->arguments;
    if (arguments->operand_count == 0) {
        usage_error("this picture is drawn from a model; name its file");
    }
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->operand_count; i++) {
        const Text name = input_name(request->stage, &request->names, i);
        const size_t before = curves->count;
        ModelFile model = {0};
        ok = model_file_read(&model, arguments->operands[i]);
        if (ok) {
            figure->simulated |= is_simulated(&model.head);
            add_members(curves, &model, arguments->operand_count > 1 ? name : text_of(""), add);
            ok = curves->count > before || fail("%s holds no %s", arguments->operands[i], subject);
        }
        model_file_free(&model);
    }
    return ok;
}

static void curves_free(Curves *curves) {
    for (size_t i = 0; i < curves->count; i++) {
        free(curves->items[i].points);
    }
}

// One member's two curves differ in colour. With more, colour tells the members apart.
static void paint_epochs(Figure *figure, Curves *curves) {
    curves->across.range.low = 0;
    const Chart chart = chart_filling(figure, curves->across, curves->up);
    const bool alone = curves->member_count == 1;
    bool has_kind[2] = {false, false};
    for (size_t i = 0; i < curves->count; i++) {
        const Curve *curve = &curves->items[i];
        Pen pen = {.colour = series_colour(alone ? curve->validates : curve->member),
                   .width = 1.8,
                   .dash = curve->validates};
        chart_curve(&chart, curve->points, curve->count, pen);
        has_kind[curve->validates] = true;
        if (!alone && curve->member < KEYED_LIMIT &&
            (i == 0 || curve[-1].member != curve->member)) {
            figure_key(figure, (Pen){.colour = pen.colour, .mark = SQUARE, .radius = 5}, "%s",
                       curve->name);
        }
    }
    for (size_t kind = 0; kind < 2; kind++) {
        if (has_kind[kind] && (alone || has_kind[1])) {
            figure_key(
                figure,
                (Pen){.colour = alone ? series_colour(kind) : SOFT_INK, .width = 1.8, .dash = kind},
                kind == 0 ? "training" : "validation");
        }
    }
}

bool draw_loss(Figure *figure, const Request *request) {
    Curves curves = {.across = {EMPTY_RANGE, "epoch", .whole = true},
                     .up = {EMPTY_RANGE, .title = "loss"}};
    const bool ok =
        load(&curves, figure, request, add_loss, "loss history; only networks have one");
    Range *range = &curves.up.range;
    curves.up.logarithmic = range->low > 0 && range->high > 50 * range->low;
    if (ok) {
        range_add(range, curves.up.logarithmic ? NAN : 0);
        scale_round_out(&curves.up);
        paint_epochs(figure, &curves);
    }
    curves_free(&curves);
    return ok;
}

bool draw_accuracy(Figure *figure, const Request *request) {
    Curves curves = {.across = {EMPTY_RANGE, "epoch", .whole = true},
                     .up = {{0, 103}, .title = "accuracy (%)"}};
    const bool ok =
        load(&curves, figure, request, add_accuracy, "accuracy history; cnn-train keeps one");
    if (ok) {
        paint_epochs(figure, &curves);
    }
    curves_free(&curves);
    return ok;
}

static void paint_choice(Figure *figure, const Chart *chart, double value, const char *format) {
    const Pen pen = {.colour = VERMILION, .width = 1.6, .dash = 1};
    if (value > 0) {
        const Point line[] = {{value, chart->up.range.low}, {value, chart->up.range.high}};
        chart_curve(chart, line, COUNT_OF(line), pen);
        figure_key(figure, pen, format, value);
    }
}

bool draw_rate_test(Figure *figure, const Request *request) {
    Curves curves = {.across = {EMPTY_RANGE, "learning rate", .logarithmic = true},
                     .up = {EMPTY_RANGE, .title = "loss"}};
    const bool ok = load(&curves, figure, request, add_rate_test,
                         "learning-rate test; cnn-train runs one unless it is given --rate");
    if (ok) {
        // The loss explodes at the end of the test, which would flatten the valley.
        Range *losses = &curves.up.range;
        const double start = curves.items->points->y;
        losses->high = fmin(losses->high, start + fmax(start - losses->low, 0.1 * start));
        scale_round_out(&curves.across);
        scale_round_out(&curves.up);
        const Chart chart = chart_filling(figure, curves.across, curves.up);
        for (size_t i = 0; i < curves.count; i++) {
            const Curve *curve = &curves.items[i];
            const Pen pen = {.colour = series_colour(i + (i > 0)), .width = 2};
            chart_curve(&chart, curve->points, curve->count, pen);
            figure_key(figure, pen, "%s", curves.count > 1 ? curve->name : "loss");
            paint_choice(figure, &chart, curve->chosen, "chosen rate, %.2g");
        }
    }
    curves_free(&curves);
    return ok;
}

static bool skip(Stage *stage, const Record *record, void *context) {
    (void)stage, (void)record, (void)context;
    return true;
}

bool draw_k(Figure *figure, const Request *request) {
    if (!stage_open_input(request->stage) || !stage_each(request->stage, skip, NULL)) {
        return false;
    }
    const Head *head = &request->stage->reader.head;
    const Value *fitted = head_fitted(head, "kmeans");
    const Value *choice = value_find(fitted, "choice");
    Curves curves = {.across = {EMPTY_RANGE, "number of zones, K", .whole = true},
                     .up = {EMPTY_RANGE, .title = "score"}};
    const Curve *curve =
        add_curve(&curves, value_find(choice, "k"), value_find(choice, "score"), 1);
    if (curve == NULL) {
        return fail("no choice of K is recorded here; run kmeans without --zones");
    }
    figure->simulated = is_simulated(head);
    curves.across.range = (Range){curves.across.range.low - 0.5, curves.across.range.high + 0.5};
    scale_round_out(&curves.up);
    const Chart chart = chart_filling(figure, curves.across, curves.up);
    const Pen pen = {.colour = BLUE, .width = 2, .mark = DOT, .radius = 3.5};
    const Text criterion = value_text(value_find(choice, "criterion"));
    figure_key(figure, pen, "score");
    figure_remark(figure, "%.*s", (int)smaller(criterion.size, 200),
                  criterion.size > 0 ? criterion.data : "");
    paint_choice(figure, &chart, value_number(value_find(fitted, "k")), "chosen, K = %.0f");
    chart_curve(&chart, curve->points, curve->count, pen);
    curves_free(&curves);
    return true;
}
