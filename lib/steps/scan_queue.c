#include "steps/scan_queue.h"

void scan_queue_push(ScanQueue *queue, QueuedScan scan) {
    Buffer *bytes = &queue->bytes;
    if (queue->start > bytes->size / 2) {
        bytes->size -= queue->start;
        memmove(bytes->data, bytes->data + queue->start, bytes->size);
        queue->start = 0;
    }
    const uint64_t header[] = {scan.arrival, scan.bytes.size};
    buffer_append(bytes, header, sizeof header);
    buffer_append_text(bytes, scan.bytes);
    queue->count++;
}

QueuedScan scan_queue_pop(ScanQueue *queue) {
    uint64_t header[2];
    const char *front = queue->bytes.data + queue->start;
    memcpy(header, front, sizeof header);
    queue->start += sizeof header + (size_t)header[1];
    queue->count--;
    return (QueuedScan){header[0], {front + sizeof header, (size_t)header[1]}};
}

void scan_queue_free(ScanQueue *queue) {
    buffer_free(&queue->bytes);
    *queue = (ScanQueue){0};
}
