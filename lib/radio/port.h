// A serial port, or a file of bytes recorded from one.
#pragma once

#include "radio/frame.h"

// Called before each wait. Returns how long the wait may last, in seconds, or less than 0 to give
// it up.
typedef double (*BeforeWait)(void *context);

typedef struct {
    const char *path;
    int descriptor;
    bool is_open, is_serial;
    bool is_at_end; // of a file
    int64_t baud;
    Decoder decoder;
    double last_byte_at;
    BeforeWait before_wait; // may be NULL
    void *context;
} Port;

typedef enum { WAIT_DONE, WAIT_TIMED_OUT, WAIT_GIVEN_UP, WAIT_FAILED } Wait;

static inline bool wait_is_fatal(Wait wait) {
    return wait == WAIT_GIVEN_UP || wait == WAIT_FAILED;
}

size_t baud_rate_count(void);
int64_t baud_rate(size_t index);

// Takes `path` and `baud` from the port. "-" is stdin.
bool port_open(Port *port);
bool port_set_baud(Port *port, int64_t baud); // also drops all unread input
bool port_write(Port *port, Text bytes);

// Deadlines are in steady_time(). The end of a file counts as a time-out.
Wait port_read(Port *port, double deadline); // appends to the decoder's input
Wait port_next_frame(Port *port, double deadline, Frame *frame);
void port_close(Port *port);
