#include "radio/frame.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { DELIMITER = 0x7E, ESCAPE = 0x7D, XON = 0x11, XOFF = 0x13, ESCAPE_MASK = 0x20 };
enum { APPLY_CHANGES = 0x02, WEAKEST_MAGNITUDE = 109, NODE_RSSI_AT = 10 };

// One false frame in 256 passes the checksum, so lengths are checked too.
static const uint8_t least_size[256] = {
    [0x00] = 11, [0x01] = 5,  [0x08] = 4,  [0x09] = 4,  [0x10] = 14, [0x11] = 20, [0x17] = 15,
    [0x80] = 11, [0x81] = 5,  [0x82] = 14, [0x83] = 8,  [0x88] = 5,  [0x89] = 3,  [0x8A] = 2,
    [0x8B] = 7,  [0x90] = 12, [0x91] = 18, [0x92] = 16, [0x95] = 31, [0x97] = 15,
};

static uint8_t checksum(const Frame *frame) {
    unsigned sum = 0;
    for (size_t i = 0; i < frame->size; i++) {
        sum += frame->data[i];
    }
    return (uint8_t)~sum;
}

static void put_byte(Buffer *out, uint8_t byte, ApiMode mode) {
    if (mode == API_ESCAPED &&
        (byte == DELIMITER || byte == ESCAPE || byte == XON || byte == XOFF)) {
        *buffer_extend(out, 1) = ESCAPE;
        byte ^= ESCAPE_MASK;
    }
    *buffer_extend(out, 1) = (char)byte;
}

void frame_encode(Buffer *out, const Frame *frame, ApiMode mode) {
    *buffer_extend(out, 1) = DELIMITER;
    put_byte(out, (uint8_t)(frame->size >> 8), mode);
    put_byte(out, (uint8_t)frame->size, mode);
    for (size_t i = 0; i < frame->size; i++) {
        put_byte(out, frame->data[i], mode);
    }
    put_byte(out, checksum(frame), mode);
}

typedef enum { TAKEN, SHORT, BROKEN } Take;

static Take take_bytes(const Decoder *decoder, size_t *at, uint8_t *bytes, size_t count) {
    const bool is_escaped = decoder->mode == API_ESCAPED;
    uint8_t mask = 0;
    for (size_t done = 0; done < count;) {
        if (*at == decoder->input.size) {
            return SHORT;
        }
        const uint8_t byte = (uint8_t)decoder->input.data[(*at)++];
        if (is_escaped && byte == DELIMITER) {
            return BROKEN;
        }
        if (is_escaped && byte == ESCAPE && mask == 0) {
            mask = ESCAPE_MASK;
        } else {
            bytes[done++] = byte ^ mask;
            mask = 0;
        }
    }
    return TAKEN;
}

static Take take_frame(const Decoder *decoder, size_t *at, Frame *frame) {
    uint8_t length[2], sum = 0;
    if (decoder->input.data[(*at)++] != DELIMITER) {
        return BROKEN;
    }
    Take take = take_bytes(decoder, at, length, sizeof length);
    if (take != TAKEN) {
        return take;
    }
    frame->size = (size_t)big_endian(length, sizeof length);
    if (frame->size < 2 || frame->size > FRAME_SIZE_LIMIT) {
        return BROKEN;
    }
    take = take_bytes(decoder, at, frame->data, frame->size);
    take = take == TAKEN ? take_bytes(decoder, at, &sum, 1) : take;
    if (take != TAKEN) {
        return take;
    }
    return sum == checksum(frame) && frame->size >= least_size[frame->data[0]] ? TAKEN : BROKEN;
}

bool decoder_next(Decoder *decoder, Frame *frame, bool is_stalled) {
    Buffer *input = &decoder->input;
    // After a false start, look again from the very next byte: good frames may lie inside it.
    for (; decoder->start < input->size; decoder->start++, decoder->skipped++) {
        size_t at = decoder->start;
        const Take take = take_frame(decoder, &at, frame);
        if (take == TAKEN) {
            decoder->start = at;
            return true;
        }
        if (take == SHORT && !is_stalled) {
            break;
        }
    }
    if (decoder->start > 0) {
        input->size -= decoder->start;
        memmove(input->data, input->data + decoder->start, input->size);
        decoder->start = 0;
    }
    return false;
}

size_t count_frames(Text bytes, ApiMode mode) {
    Decoder decoder = {.mode = mode};
    Frame frame;
    size_t count = 0;
    buffer_append_text(&decoder.input, bytes);
    while (decoder_next(&decoder, &frame, true)) {
        count++;
    }
    buffer_free(&decoder.input);
    return count;
}

uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

static void put_field(Frame *frame, uint64_t value, size_t size) {
    while (size-- > 0) {
        frame->data[frame->size++] = (uint8_t)(value >> (8 * size));
    }
}

void frame_of_request(Frame *frame, const Request *request, uint8_t id) {
    frame->size = 0;
    put_field(frame, request->is_remote ? FRAME_REMOTE_AT : FRAME_LOCAL_AT, 1);
    put_field(frame, id, 1);
    if (request->is_remote) {
        put_field(frame, request->address, 8);
        put_field(frame, 0xFFFE, 2); // on 802.15.4 any other value overrides the 64-bit address
        put_field(frame, request->value == AT_READ ? 0 : APPLY_CHANGES, 1);
    }
    put_field(frame, big_endian((const uint8_t *)request->command, 2), 2);
    if (request->value != AT_READ) {
        put_field(frame, (uint64_t)request->value, 1);
    }
}

bool frame_answers(const Frame *frame, const Request *request, uint8_t id, Reply *reply) {
    const size_t command_at = request->is_remote ? 12 : 2;
    if (frame->data[0] != (request->is_remote ? FRAME_REMOTE_REPLY : FRAME_LOCAL_REPLY) ||
        frame->data[1] != id || memcmp(frame->data + command_at, request->command, 2) != 0) {
        return false;
    }
    *reply = (Reply){
        .status = frame->data[command_at + 2] & 0x0F, // DigiMesh keeps flags in the rest
        .value = frame->data + command_at + 3,
        .value_size = frame->size - command_at - 3,
    };
    // A failure need not repeat the address.
    return !request->is_remote || reply->status != AT_OK ||
           big_endian(frame->data + 2, 8) == request->address;
}

bool reply_node_address(const Reply *reply, uint64_t *address) {
    if (reply->status != AT_OK || reply->value_size <= NODE_RSSI_AT) {
        return false;
    }
    *address = big_endian(reply->value + 2, 8);
    return true;
}

// Only 802.15.4 puts RSSI in a node's record, and only there does the record end with the name.
static bool node_signal(const Frame *frame, Signal *signal) {
    Reply reply;
    uint64_t address = 0;
    if (!frame_answers(frame, &(Request){.command = "ND"}, frame->data[1], &reply) ||
        !reply_node_address(&reply, &address) ||
        memchr(reply.value + NODE_RSSI_AT, 0, reply.value_size - NODE_RSSI_AT) !=
            reply.value + reply.value_size - 1) {
        return false;
    }
    const unsigned byte = reply.value[NODE_RSSI_AT]; // a magnitude, or two's complement
    format_address(signal->sender, address);
    signal->dbm = dbm_of_magnitude(byte < 0x80 ? byte : 256 - byte);
    return true;
}

bool frame_signal(const Frame *frame, Signal *signal) {
    switch (frame->data[0]) {
    case FRAME_RX_64:
    case FRAME_IO_64:
        format_address(signal->sender, big_endian(frame->data + 1, 8));
        signal->dbm = dbm_of_magnitude(frame->data[9]);
        return true;
    case FRAME_RX_16:
    case FRAME_IO_16:
        snprintf(signal->sender, sizeof signal->sender, "%02X%02X", frame->data[1], frame->data[2]);
        signal->dbm = dbm_of_magnitude(frame->data[3]);
        return true;
    default:
        return node_signal(frame, signal);
    }
}

double dbm_of_magnitude(uint64_t magnitude) {
    return magnitude >= 1 && magnitude <= WEAKEST_MAGNITUDE ? -(double)magnitude : NAN;
}

void format_address(char text[ADDRESS_TEXT_SIZE], uint64_t address) {
    snprintf(text, ADDRESS_TEXT_SIZE, "%016" PRIX64, address);
}
