#include "steps/time_order.h"

#include <math.h>

static const double RESTART = 1; // seconds that an anchor's time must fall to start a new take

void time_order_add(TimeOrder *order, const Record *packet) {
    order->key.size = 0;
    labels_pack(&order->key, &packet->labels, BIT(FIELD_DEVICE) | BIT(FIELD_POWER));
    buffer_append_text(&order->key, packet->readings[0].anchor);
    const double before = order->count > 0 ? order->packets[order->count - 1].t : -INFINITY;
    RESERVE(order->packets, order->capacity, order->count + 1);
    order->packets[order->count++] = (HeldPacket){
        .offset = order->bytes.size,
        .size = packet->bytes.size,
        .link = names_add(&order->links, buffer_text(&order->key)),
        .t = record_has(packet, FIELD_T) ? packet->labels.t : before,
    };
    buffer_append_text(&order->bytes, packet->bytes);
}

// Logs of several receivers, joined, go back in time with new anchors, and must be merged.
// Recordings, joined, go back with the same anchors, and must not be. Shuffled rows go back all
// the time, and are one take.
static void number_takes(TimeOrder *order) {
    HeldPacket *packets = order->packets;
    size_t *last = NEW(size_t, order->links.count); // index + 1 of each link's latest packet
    size_t descents = 0, take = 0, take_start = 0, run_start = 0;
    for (size_t i = 0; i < order->count; i++) {
        run_start = i > 0 && packets[i].t < packets[i - 1].t - RESTART ? i : run_start;
        const size_t before = last[packets[i].link];
        descents += before > 0 && packets[i].t < packets[before - 1].t;
        if (before > take_start && packets[i].t < packets[before - 1].t - RESTART) {
            take++;
            take_start = run_start >= before ? run_start : i;
            for (size_t j = take_start; j < i; j++) {
                packets[j].take = take;
            }
        }
        packets[i].take = take;
        last[packets[i].link] = i + 1;
    }
    for (size_t i = 0; descents > order->count / 3 && i < order->count; i++) {
        packets[i].take = 0;
    }
    free(last);
}

static int compare_packets(const void *first, const void *second) {
    const HeldPacket *a = first, *b = second;
    if (a->take != b->take) {
        return a->take < b->take ? -1 : 1;
    }
    if (a->t != b->t) {
        return a->t < b->t ? -1 : 1;
    }
    return (a->offset > b->offset) - (a->offset < b->offset);
}

bool time_order_release(TimeOrder *order, RecordSink sink) {
    if (order->count == 0) {
        return true;
    }
    number_takes(order);
    qsort(order->packets, order->count, sizeof *order->packets, compare_packets);
    bool ok = true;
    for (size_t i = 0; ok && i < order->count; i++) {
        const Text bytes = {order->bytes.data + order->packets[i].offset, order->packets[i].size};
        ok = record_parse(&order->record, bytes) == PARSED &&
             sink.take(sink.context, &order->record);
    }
    order->count = order->bytes.size = 0;
    names_free(&order->links);
    order->links = (Names){0};
    return ok;
}

void time_order_free(TimeOrder *order) {
    buffer_free(&order->bytes);
    free(order->packets);
    names_free(&order->links);
    buffer_free(&order->key);
    record_free(&order->record);
}
