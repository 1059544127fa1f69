#include "steps/image_maker.h"

#include "stream/emit.h"

static bool take_scan(ImageMaker *maker, size_t power, Text bytes) {
    const FieldSet own = BIT(FIELD_T) | BIT(FIELD_POWER) | BIT(FIELD_RSSI);
    Record *scan = &maker->scan;
    if (record_parse(scan, bytes) != PARSED) {
        return false;
    }
    canvas_add(&maker->canvas, power, scan->readings, scan->reading_count);
    pack_map(&maker->kept, field_count(scan->has & own) + unknown_pair_count(scan));
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (scan->has & own & BIT(field)) {
            buffer_append_text(&maker->kept, scan->pairs[field]);
        }
    }
    pack_unknown_pairs(&maker->kept, scan);
    return true;
}

// The image has the labels and custom fields of the last scan to arrive.
static bool emit_image(ImageMaker *maker, Text last, size_t scan_count, RecordSink sink) {
    Canvas *canvas = &maker->canvas;
    if (record_parse(&maker->scan, last) != PARSED) {
        return false;
    }
    const FieldSet dropped = BIT(FIELD_RSSI) | BIT(FIELD_FEATURES) | BIT(FIELD_IMAGE) |
                             (canvas->layout->power_count > 1 ? BIT(FIELD_POWER) : 0);
    const Image image = canvas_draw(canvas);
    Buffer *out = &maker->bytes;
    out->size = 0;
    emit_copy(out, &maker->scan, dropped, 3);
    pack_readings(pack_field(out, FIELD_RSSI), canvas->means, canvas_average(canvas));
    pack_image(pack_field(out, FIELD_IMAGE), &image);
    pack_string(out, "scans");
    pack_array(out, scan_count);
    buffer_append_text(out, buffer_text(&maker->kept));
    if (out->size > RECORD_SIZE_LIMIT) {
        return fail("an image and its scans are over the limit of 64 MiB; give fewer --readings");
    }
    return record_parse(&maker->image, buffer_text(out)) == PARSED &&
           sink.take(sink.context, &maker->image);
}

bool image_maker_run(ImageMaker *maker, ScanQueue queues[POWER_LIMIT], RecordSink sink) {
    const ImageLayout *layout = maker->canvas.layout;
    QueuedScan last = {0};
    size_t scan_count = 0;
    bool padded = false, borrowed = false;
    canvas_clear(&maker->canvas);
    maker->kept.size = 0;
    for (size_t power = 0; power < layout_powers(layout); power++) {
        const size_t count = smaller(queues[power].count, layout->rows);
        for (size_t row = 0; row < count; row++) {
            const QueuedScan scan = scan_queue_pop(&queues[power]);
            if (!take_scan(maker, power, scan.bytes)) {
                return false;
            }
            last = scan.arrival >= last.arrival ? scan : last;
        }
        scan_count += count;
        padded |= count > 0 && count < layout->rows;
        borrowed |= count == 0;
    }
    maker->made++;
    maker->padded += padded;
    maker->borrowed += borrowed;
    return emit_image(maker, last.bytes, scan_count, sink);
}

void image_maker_free(ImageMaker *maker) {
    canvas_free(&maker->canvas);
    buffer_free(&maker->kept);
    buffer_free(&maker->bytes);
    record_free(&maker->scan);
    record_free(&maker->image);
}
