#include "base/natural_order.h"

#include "base/memory.h"

#include <string.h>

static int compare_naturally(const void *left, const void *right) {
    const Text *a = left;
    const Text *b = right;
    const bool both_negative = a->data[0] == '-' && b->data[0] == '-'; // basements
    const int order = both_negative ? strverscmp(b->data, a->data) : strverscmp(a->data, b->data);
    return order != 0 ? order : text_compare(*a, *b);
}

size_t *names_sort_naturally(Names *names) {
    Text *order = duplicate(names->items, names->count, sizeof *order);
    qsort(order, names->count, sizeof *order, compare_naturally);
    size_t *renumbered = NEW(size_t, names->count);
    Names sorted = {0};
    for (size_t i = 0; i < names->count; i++) {
        renumbered[names_find(names, order[i])] = names_add(&sorted, order[i]);
    }
    free(order);
    names_free(names);
    *names = sorted;
    return renumbered;
}
