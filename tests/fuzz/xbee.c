// Any bytes from a serial port, in both API modes, whole and in pieces; and the same bytes as the
// contents of a frame with a good checksum.
#include "harness.h"

#include "radio/frame.h"

static void interpret(const Frame *frame) {
    static const Request requests[] = {
        {.command = "DB"}, {.command = "ND"}, {true, 0x0013A200417E7D11, "DB"}};
    Signal signal;
    if (frame_signal(frame, &signal)) {
        count_accepted();
        require(!(signal.dbm >= 0) && strlen(signal.sender) > 0, "a signal has a sender and dBm");
    }
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        Reply reply;
        uint64_t address = 0;
        if (frame_answers(frame, &requests[i], frame->data[1], &reply)) {
            require(reply.value_size < frame->size &&
                        reply.value + reply.value_size == frame->data + frame->size,
                    "a value lies inside its frame");
            reply_node_address(&reply, &address);
        }
    }
}

// Appends the frames that it finds, encoded again.
static void decode(Text bytes, ApiMode mode, size_t piece, Buffer *found) {
    Decoder decoder = {.mode = mode};
    Frame frame;
    for (size_t at = 0; at < bytes.size; at += piece) {
        buffer_append(&decoder.input, bytes.data + at, smaller(piece, bytes.size - at));
        while (decoder_next(&decoder, &frame, at + piece >= bytes.size)) {
            interpret(&frame);
            frame_encode(found, &frame, mode);
        }
    }
    buffer_free(&decoder.input);
}

static void check(Text bytes, ApiMode mode) {
    Buffer whole = {0}, pieces = {0};
    decode(bytes, mode, bytes.size, &whole);
    decode(bytes, mode, 7, &pieces);
    require(text_equals(buffer_text(&whole), buffer_text(&pieces)), "pieces change nothing");
    require(count_frames(buffer_text(&whole), mode) == count_frames(bytes, mode),
            "an encoded frame decodes");
    buffer_free(&whole);
    buffer_free(&pieces);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Frame frame = {.size = smaller(size, FRAME_SIZE_LIMIT)};
    memcpy(frame.data, data, frame.size);
    for (ApiMode mode = API_PLAIN; mode <= API_ESCAPED; mode++) {
        Buffer sealed = {0};
        frame_encode(&sealed, &frame, mode);
        check((Text){(const char *)data, size}, mode);
        check(buffer_text(&sealed), mode);
        buffer_free(&sealed);
    }
    return 0;
}
