#include "check.h"
#include "radio/module.h"

enum { FRAME_COUNT = 2000 };

static void make_frame(Frame *frame, size_t number) {
    static const uint8_t awkward[] = {0x7E, 0x7D, 0x11, 0x13, 0x00, 0x5E};
    frame->size = 11 + number % 290;
    frame->data[0] = FRAME_RX_64;
    for (size_t i = 1; i < frame->size; i++) {
        frame->data[i] = i == 1 ? (uint8_t)number : awkward[(number * 7 + i * i) % 6];
    }
}

// However the bytes are split between reads, and with a false start before some frames.
static void check_round_trip(ApiMode mode, size_t piece) {
    Buffer line = {0};
    Frame sent, got;
    size_t junk = 0, count = 0;
    for (size_t i = 0; i < FRAME_COUNT; i++) {
        const size_t size = i % 5 == 0 ? 1 + i / 5 % 4 : 0;
        buffer_append(&line, "\x7E\x00\x01\x7D", size);
        junk += size;
        make_frame(&sent, i);
        frame_encode(&line, &sent, mode);
    }
    Decoder decoder = {.mode = mode};
    for (size_t at = 0; at < line.size; at += piece) {
        buffer_append(&decoder.input, line.data + at, smaller(piece, line.size - at));
        while (decoder_next(&decoder, &got, at + piece >= line.size)) {
            make_frame(&sent, count++);
            CHECK(got.size == sent.size && memcmp(got.data, sent.data, got.size) == 0);
        }
    }
    CHECK(count == FRAME_COUNT && decoder.skipped == junk);
    buffer_free(&decoder.input);
    buffer_free(&line);
}

static void check_matching(void) {
    const Request request = {true, 0x0013A20040000007, "PL", AT_READ};
    Frame frame = {"\x97\x05\x00\x13\xA2\x00\x40\x00\x00\x07\xFF\xFEPL\xC0\x02", 16};
    Reply reply;
    CHECK(frame_answers(&frame, &request, 5, &reply) && reply.status == AT_OK &&
          big_endian(reply.value, reply.value_size) == 2);
    CHECK(!frame_answers(&frame, &request, 6, &reply));
    frame.data[9] = 8; // another anchor's reply, with the same id
    CHECK(!frame_answers(&frame, &request, 5, &reply));
    frame.data[14] = AT_NOT_REACHED;
    CHECK(frame_answers(&frame, &request, 5, &reply));
}

static void check_signals(void) {
    Signal signal;
    Frame node = {"\x88\x01ND\x00\xFF\xFE\x00\x13\xA2\x00\x40\x00\x00\x07\xC4Z", 18};
    CHECK(frame_signal(&node, &signal) && signal.dbm == -60);
    node.size += 8; // a mesh's record: the name starts where the RSSI was
    CHECK(!frame_signal(&node, &signal));
    CHECK(isnan(dbm_of_magnitude(0)) && isnan(dbm_of_magnitude(110)));
    CHECK(count_frames((Text){"\x7E\x00\x02\x80\x00\x7F", 6}, API_PLAIN) == 0); // too short
}

int main(void) {
    for (ApiMode mode = API_PLAIN; mode <= API_ESCAPED; mode++) {
        check_round_trip(mode, 7);
        check_round_trip(mode, 4096);
    }
    check_matching();
    check_signals();
    CHECK(firmware_family(0x2D46, 0x2003) == FAMILY_802_15_4);
    CHECK(firmware_family(0x1E46, 0x2003) == FAMILY_ZIGBEE);
    CHECK(firmware_family(0x4247, 0x300B) == FAMILY_DIGIMESH);
    CHECK(firmware_family(0x4247, 0x100B) == FAMILY_ZIGBEE);
    CHECK(firmware_family(0x0000, 0x2003) == FAMILY_UNKNOWN);
    return check_status();
}
