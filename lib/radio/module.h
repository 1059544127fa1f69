// The XBee on the serial port: requests, their replies, and what kind of module it is.
#pragma once

#include "radio/port.h"

typedef enum { FAMILY_802_15_4, FAMILY_ZIGBEE, FAMILY_DIGIMESH, FAMILY_UNKNOWN } Family;

typedef struct {
    Port port;
    Family family;
    uint64_t address;
    double remote_timeout; // seconds; set from the family if it is 0
    uint8_t id;            // of the last request
    size_t strays;         // frames that answered nothing, and so may have changed DB
    bool was_reset;
    Frame frame; // holds the last reply
    Buffer outgoing;
} Module;

// Sets the API mode of the port's decoder, or fails with the likeliest cause.
Wait module_probe(Module *module);

// Reads the address and firmware, and waits for a Zigbee module to join its network.
Wait module_identify(Module *module);
Family firmware_family(uint64_t hardware, uint64_t version); // from HV and VR

// Sends one request and waits for its reply.
Wait module_ask(Module *module, Request request, Reply *reply);

// Asks the local module, a few times if need be. Silence or a refusal is a failure.
Wait module_command(Module *module, const char *command, int value, uint64_t *result);

// Calls `found` for each other node that answers ND.
Wait module_discover(Module *module, void (*found)(void *context, uint64_t address), void *context);

// Grows whenever something other than an awaited reply comes down the line.
static inline size_t module_disturbances(const Module *module) {
    return module->strays + module->port.decoder.skipped;
}

void module_close(Module *module);
