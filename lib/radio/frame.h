// XBee API frames: to and from bytes in memory. Nothing here touches a port.
#pragma once

#include "base/buffer.h"

typedef enum { API_UNKNOWN, API_PLAIN, API_ESCAPED } ApiMode; // the values of AP

enum {
    FRAME_LOCAL_AT = 0x08,
    FRAME_REMOTE_AT = 0x17,
    FRAME_RX_64 = 0x80,
    FRAME_RX_16 = 0x81,
    FRAME_IO_64 = 0x82,
    FRAME_IO_16 = 0x83,
    FRAME_LOCAL_REPLY = 0x88,
    FRAME_TX_STATUS = 0x89,
    FRAME_MODEM_STATUS = 0x8A,
    FRAME_REMOTE_REPLY = 0x97,
    FRAME_SIZE_LIMIT = 512,
};

// What lies between the length and the checksum, unescaped. The first byte is the type.
typedef struct {
    uint8_t data[FRAME_SIZE_LIMIT];
    size_t size;
} Frame;

void frame_encode(Buffer *out, const Frame *frame, ApiMode mode);

// Zero it, set the mode, and append bytes to `input` as they come.
typedef struct {
    ApiMode mode;
    Buffer input;
    size_t start;
    size_t skipped; // bytes that were in no good frame
} Decoder;

// Yields the next good frame. With `is_stalled`, no more bytes will complete a partial one.
bool decoder_next(Decoder *decoder, Frame *frame, bool is_stalled);

static inline bool decoder_has_partial(const Decoder *decoder) {
    return decoder->start < decoder->input.size;
}

size_t count_frames(Text bytes, ApiMode mode);

uint64_t big_endian(const uint8_t *bytes, size_t size); // the last eight, if there are more

enum { AT_OK = 0, AT_NOT_REACHED = 4, AT_READ = -1 };

// `value` is one byte to write and apply, or AT_READ. The address counts only if `is_remote`.
typedef struct {
    bool is_remote;
    uint64_t address;
    const char *command;
    int value;
} Request;

typedef struct {
    int status;
    const uint8_t *value; // points into the frame
    size_t value_size;
} Reply;

void frame_of_request(Frame *frame, const Request *request, uint8_t id);
bool frame_answers(const Frame *frame, const Request *request, uint8_t id, Reply *reply);

// The 64-bit address in the value of a reply to ND.
bool reply_node_address(const Reply *reply, uint64_t *address);

enum { ADDRESS_TEXT_SIZE = 17 };

typedef struct {
    char sender[ADDRESS_TEXT_SIZE];
    double dbm; // NaN if the byte is no reading
} Signal;

// Whether the frame names its sender and carries RSSI.
bool frame_signal(const Frame *frame, Signal *signal);

double dbm_of_magnitude(uint64_t magnitude); // NaN outside what a module can report
void format_address(char text[ADDRESS_TEXT_SIZE], uint64_t address);
