#include "eval/confusion.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static size_t class_of(Confusion *confusion, Field field, const Labels *labels) {
    if (!has_label(labels, field)) {
        return NOT_FOUND;
    }
    if (label_is_text(field)) {
        return names_add(&confusion->names, label_text(labels, field));
    }
    char number[24];
    snprintf(number, sizeof number, "%" PRId64, labels->floor);
    return names_add(&confusion->names, text_of(number));
}

bool confusion_add(Confusion *confusion, Field field, const Labels *truth, const Labels *answer) {
    if (!has_label(truth, field)) {
        return false;
    }
    size_t pair[2];
    pair[0] = class_of(confusion, field, truth);
    pair[1] = class_of(confusion, field, answer);
    const size_t known = confusion->pairs.count;
    const size_t cell = names_add(&confusion->pairs, (Text){(const char *)pair, sizeof pair});
    if (cell == known) {
        RESERVE(confusion->cells, confusion->capacity, known + 1);
        confusion->cells[cell] = (ConfusionCell){pair[0], pair[1], 0};
    }
    confusion->cells[cell].count++;
    confusion->total++;
    confusion->answered += pair[1] != NOT_FOUND;
    confusion->hits += pair[0] == pair[1];
    return pair[0] == pair[1];
}

static int compare_cells(const void *left, const void *right) {
    const ConfusionCell *a = left;
    const ConfusionCell *b = right;
    return a->truth != b->truth ? (a->truth > b->truth) - (a->truth < b->truth)
                                : (a->answer > b->answer) - (a->answer < b->answer);
}

void confusion_sort(Confusion *confusion) {
    if (confusion->total == 0) {
        return;
    }
    size_t *renumbered = names_sort_naturally(&confusion->names);
    for (size_t i = 0; i < confusion->pairs.count; i++) {
        ConfusionCell *cell = &confusion->cells[i];
        cell->truth = renumbered[cell->truth];
        cell->answer = cell->answer == NOT_FOUND ? NOT_FOUND : renumbered[cell->answer];
    }
    qsort(confusion->cells, confusion->pairs.count, sizeof *confusion->cells, compare_cells);
    free(renumbered);
}

double confusion_hit_rate(const Confusion *confusion) {
    return confusion->answered > 0 ? (double)confusion->hits / (double)confusion->total : NAN;
}

size_t *confusion_matrix(const Confusion *confusion) {
    const size_t classes = confusion->names.count;
    size_t *matrix = NEW(size_t, classes * (classes + 1));
    for (size_t i = 0; i < confusion->pairs.count; i++) {
        const ConfusionCell *cell = &confusion->cells[i];
        matrix[cell->truth * (classes + 1) + smaller(cell->answer, classes)] = cell->count;
    }
    return matrix;
}

void confusion_free(Confusion *confusion) {
    names_free(&confusion->names);
    names_free(&confusion->pairs);
    free(confusion->cells);
}
