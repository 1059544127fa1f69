#include "train/image_folds.h"

#include "math/thinning.h"
#include "math/threads.h"
#include "steps/survey_point.h"

#define PLACE_METRES 1.0

typedef struct {
    size_t *of_image;
    size_t count;
} Groups;

// Takes over `held`.
static void add_fold(ImageFolds *folds, const ImageSet *set, bool *held, bool holds_places) {
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        count += held[i];
    }
    if (count == 0 || count == set->count) {
        free(held);
        return;
    }
    ImageFold *fold = &folds->items[folds->count++];
    *fold = (ImageFold){holds_places, held, .trials = NEW(size_t, TRIAL_LIMIT)};
    for (size_t i = 0, seen = 0; i < set->count; i++) {
        if (held[i] && seen++ % divide_up(count, TRIAL_LIMIT) == 0) {
            fold->trials[fold->trial_count++] = i;
        }
    }
}

typedef struct {
    size_t round; // which of its point's series it is, or which stretch of its class
    uint64_t lot;
    size_t number;
} Series;

static int compare_series(const void *a, const void *b) {
    const Series *first = a, *second = b;
    if (first->round != second->round) {
        return first->round < second->round ? -1 : 1;
    }
    return (first->lot > second->lot) - (first->lot < second->lot);
}

static Text series_key(Buffer *key, const Example *example, size_t stretch) {
    const Labels *labels = &example->labels;
    const bool has_series = has_label(labels, FIELD_SERIES);
    labels_key(key, labels, has_series ? POINT_FIELDS | BIT(FIELD_SERIES) : 0);
    if (!has_series || !is_at_point(labels)) {
        pack_size(key, example->class);
    }
    pack_size(key, has_series ? 0 : stretch);
    return buffer_text(key);
}

// Numbers the series so that the first of every point come first: a day is held out together.
static Groups find_series(const ImageSet *set, Random *random) {
    size_t *sizes = NEW(size_t, set->classes.count), *seen = NEW(size_t, set->classes.count);
    size_t *rounds = NEW(size_t, set->spot_count + set->classes.count);
    size_t *of_image = NEW(size_t, set->count), *ranks = NEW(size_t, set->count);
    Series *series = NEW(Series, set->count);
    Names keys = {0};
    Buffer key = {0};
    for (size_t i = 0; i < set->count; i++) {
        sizes[set->examples[i].class]++;
    }
    for (size_t i = 0; i < set->count; i++) {
        const Example *example = &set->examples[i];
        const size_t stretch = seen[example->class]++ * IMAGE_FOLDS / sizes[example->class];
        const size_t known = keys.count;
        of_image[i] = names_add(&keys, series_key(&key, example, stretch));
        if (of_image[i] == known) {
            const bool own =
                has_label(&example->labels, FIELD_SERIES) && is_at_point(&example->labels);
            const size_t owner = own ? example->spot : set->spot_count + example->class;
            series[known] = (Series){rounds[owner]++, random_bits(random), known};
        }
    }
    const Groups groups = {of_image, keys.count};
    qsort(series, groups.count, sizeof *series, compare_series);
    for (size_t i = 0; i < groups.count; i++) {
        ranks[series[i].number] = i;
    }
    for (size_t i = 0; i < set->count; i++) {
        of_image[i] = ranks[of_image[i]];
    }
    free(sizes);
    free(seen);
    free(rounds);
    free(ranks);
    free(series);
    names_free(&keys);
    buffer_free(&key);
    return groups;
}

// Holds out the series from `first` to before `end`, but for one of any class that would be lost.
static bool *hold_series(const ImageSet *set, Groups series, size_t first, size_t end) {
    bool *is_held = NEW(bool, series.count), *is_kept = NEW(bool, set->classes.count);
    bool *held = NEW(bool, set->count);
    for (size_t i = 0; i < set->count; i++) {
        const size_t group = series.of_image[i];
        is_held[group] = group >= first && group < end;
        is_kept[set->examples[i].class] |= !is_held[group];
    }
    for (size_t i = 0; i < set->count; i++) {
        is_held[series.of_image[i]] &= is_kept[set->examples[i].class];
        is_kept[set->examples[i].class] = true;
    }
    for (size_t i = 0; i < set->count; i++) {
        held[i] = is_held[series.of_image[i]];
    }
    free(is_held);
    free(is_kept);
    return held;
}

static void add_series_folds(ImageFolds *folds, const ImageSet *set, double share, Random *random) {
    const Groups series = find_series(set, random);
    const size_t size = (size_t)ceil(share * (double)series.count - 1e-9);
    for (size_t end = series.count; end > 0 && folds->count < IMAGE_FOLDS;) {
        const size_t first = end - smaller(larger(size, 1), end);
        add_fold(folds, set, hold_series(set, series, first, end), false);
        end = first;
    }
    folds->series_count = folds->count;
    free(series.of_image);
}

static void add_place_folds(ImageFolds *folds, const ImageSet *set, double spacing,
                            Random *random) {
    Thinning cells = {.spacing = spacing};
    size_t *of_image = NEW(size_t, set->count), *ranks = NEW(size_t, set->count);
    for (size_t i = 0; i < set->count; i++) {
        const Labels *at = &set->examples[i].labels;
        of_image[i] =
            has_position(at) ? thinning_add(&cells, at->floor, at->x, at->y, at->z) : NOT_FOUND;
        ranks[i] = i;
    }
    random_shuffle(random, ranks, cells.count);
    for (size_t fold = 0; fold < IMAGE_FOLDS; fold++) {
        bool *held = NEW(bool, set->count);
        for (size_t i = 0; i < set->count; i++) {
            held[i] = of_image[i] != NOT_FOUND && ranks[of_image[i]] % IMAGE_FOLDS == fold;
        }
        add_fold(folds, set, held, true);
    }
    thinning_free(&cells);
    free(of_image);
    free(ranks);
}

ImageFolds image_folds(const ImageSet *set, double share, double metres_per_unit, Random *random) {
    ImageFolds folds = {0};
    add_series_folds(&folds, set, share, random);
    add_place_folds(&folds, set, PLACE_METRES / metres_per_unit, random);
    return folds;
}

void image_folds_free(ImageFolds *folds) {
    for (size_t i = 0; i < folds->count; i++) {
        free(folds->items[i].held);
        free(folds->items[i].trials);
        free(folds->items[i].logits);
    }
}
