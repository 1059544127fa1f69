#include "ingest/merge.h"

#include "base/anchor.h"
#include "stream/emit.h"

bool merge_add(Merge *merge, Reading reading) {
    const size_t known = merge->anchors.count;
    size_t index = 0;
    if (!is_heard(reading.dbm)) {
        return true;
    }
    if (!anchor_add(&merge->anchors, reading.anchor, &index)) {
        return fail("a scan has more than %d anchors; keep the fixed ones only", ANCHOR_LIMIT);
    }
    if (index == known) {
        RESERVE(merge->readings, merge->reading_capacity, known + 1);
        RESERVE(merge->counts, merge->count_capacity, known + 1);
        merge->readings[index] = (Reading){merge->anchors.items[index], 0};
        merge->counts[index] = 0;
    }
    merge->readings[index].dbm += reading.dbm;
    merge->counts[index]++;
    return true;
}

void merge_emit(Merge *merge, Buffer *out, const Labels *labels) {
    for (size_t i = 0; i < merge->anchors.count; i++) {
        merge->readings[i].dbm /= (double)merge->counts[i];
    }
    emit_scan(out, labels, merge->readings, merge->anchors.count, 0);
    merge_clear(merge);
}

void merge_clear(Merge *merge) {
    names_free(&merge->anchors);
}

void merge_free(Merge *merge) {
    merge_clear(merge);
    free(merge->readings);
    free(merge->counts);
}
