// A topic, a space and a payload, as a broker might deliver them.
#include "harness.h"

#include "ingest/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *space = memchr(data, ' ', size);
    const size_t topic_size = space != NULL ? (size_t)(space - data) : size;
    const size_t payload_at = smaller(topic_size + 1, size);
    char *topic = duplicate(data, topic_size, 1); // apart, so that reading past it is caught
    const Message message = {
        {topic, topic_size}, {(const char *)data + payload_at, size - payload_at}, .t = 1.8e9};
    MessageParser parser = {0};
    Buffer out = {0};
    for (; parser.device_level <= 2; parser.device_level += 2) {
        out.size = 0;
        const MessageKind kind = message_parse(&parser, &message, &out);
        require((kind == MESSAGE_READING) == (out.size > 0), "only a reading is written");
        require_records(buffer_text(&out));
        parser.trusts_own_clock = true;
    }
    if (out.size > 0) {
        count_accepted();
    }
    without_keys(message.topic, &out);
    message_parser_free(&parser);
    buffer_free(&out);
    free(topic);
    return 0;
}
