#include "radio/module.h"

#include "base/clock.h"

enum { TRIES = 3, JOIN_PATIENCE = 30, CAPPED_CHANNEL = 0x1A };

static const double LOCAL_TIMEOUT = 1, PROBE_TIMEOUT = 0.3;
static const double GUARD_TIME = 1.2; // of silence around +++

static const char *const family_names[] = {"802.15.4", "Zigbee", "DigiMesh", "unknown"};

static Wait failed(bool ok) {
    return ok ? WAIT_DONE : WAIT_FAILED;
}

static bool send_request(Module *module, const Request *request) {
    module->id = (uint8_t)(module->id % 255 + 1); // id 0 would get no reply
    frame_of_request(&module->frame, request, module->id);
    module->outgoing.size = 0;
    frame_encode(&module->outgoing, &module->frame, module->port.decoder.mode);
    return port_write(&module->port, buffer_text(&module->outgoing));
}

static Wait await_reply(Module *module, const Request *request, double deadline, Reply *reply) {
    const uint8_t *data = module->frame.data;
    Wait wait;
    while ((wait = port_next_frame(&module->port, deadline, &module->frame)) == WAIT_DONE &&
           !frame_answers(&module->frame, request, module->id, reply)) {
        module->strays += data[0] != FRAME_LOCAL_REPLY;
        module->was_reset |= data[0] == FRAME_MODEM_STATUS && data[1] <= 1;
        if (steady_time() > deadline + LOCAL_TIMEOUT) { // other traffic never pauses
            return WAIT_TIMED_OUT;
        }
    }
    return wait;
}

static Wait ask_within(Module *module, const Request *request, double timeout, Reply *reply) {
    return send_request(module, request)
               ? await_reply(module, request, steady_time() + timeout, reply)
               : WAIT_FAILED;
}

Wait module_ask(Module *module, Request request, Reply *reply) {
    const double timeout = request.is_remote ? module->remote_timeout : LOCAL_TIMEOUT;
    return ask_within(module, &request, timeout, reply);
}

Wait module_command(Module *module, const char *command, int value, uint64_t *result) {
    Reply reply = {0};
    Wait wait = WAIT_TIMED_OUT;
    for (int i = 0; i < TRIES && wait == WAIT_TIMED_OUT; i++) {
        wait = module_ask(module, (Request){.command = command, .value = value}, &reply);
    }
    if (wait == WAIT_TIMED_OUT) {
        return failed(fail("the module on %s has stopped answering; check its power and wiring",
                           module->port.path));
    }
    if (wait == WAIT_DONE && reply.status != AT_OK) {
        return failed(fail("the module on %s refused AT%s with status %d; check its firmware",
                           module->port.path, command, reply.status));
    }
    *result = big_endian(reply.value, reply.value_size);
    return wait;
}

// With id 1, the question and its answer are the same bytes in both API modes.
static Wait ask_mode(Module *module, double timeout, ApiMode *mode) {
    Reply reply = {0};
    module->id = 0;
    module->port.decoder.mode = API_PLAIN;
    const Wait wait =
        ask_within(module, &(Request){.command = "AP", .value = AT_READ}, timeout, &reply);
    *mode = big_endian(reply.value, reply.value_size) == API_ESCAPED ? API_ESCAPED : API_PLAIN;
    return wait;
}

// Sends a line of command mode, and waits for a text or, given NULL, until the time is up.
static Wait converse(Port *port, const char *line, const char *awaited, double timeout) {
    const double deadline = steady_time() + timeout;
    const Buffer *input = &port->decoder.input;
    port->decoder.input.size = port->decoder.start = 0;
    Wait wait = failed(port_write(port, text_of(line)));
    while (wait == WAIT_DONE && (awaited == NULL || input->size == 0 ||
                                 !memmem(input->data, input->size, awaited, strlen(awaited)))) {
        wait = steady_time() < deadline ? port_read(port, deadline) : WAIT_TIMED_OUT;
    }
    return wait;
}

static Wait try_command_mode(Port *port) {
    Wait wait = converse(port, "", NULL, GUARD_TIME);
    wait = wait == WAIT_TIMED_OUT ? converse(port, "+++", "OK\r", 2 * GUARD_TIME) : wait;
    return wait == WAIT_DONE ? failed(port_write(port, text_of("ATCN\r"))) : wait;
}

static Wait explain_silence(Module *module) {
    Port *port = &module->port;
    Wait wait = try_command_mode(port);
    if (wait == WAIT_DONE) {
        return failed(fail("the module on %s is in transparent mode; set AP to 1 or 2, as the "
                           "manual of xbee-capture shows",
                           port->path));
    }
    for (size_t i = 0; i < baud_rate_count() && wait == WAIT_TIMED_OUT; i++) {
        ApiMode mode;
        wait = port_set_baud(port, baud_rate(i)) ? ask_mode(module, PROBE_TIMEOUT, &mode)
                                                 : WAIT_FAILED;
        if (wait == WAIT_DONE) {
            return failed(fail("wrong baud rate: the module on %s answers at %lld; use --baud %lld",
                               port->path, (long long)baud_rate(i), (long long)baud_rate(i)));
        }
    }
    return wait != WAIT_TIMED_OUT
               ? wait
               : failed(fail("no module answers on %s; check the port, the wiring and the baud "
                             "rate, and that it is in API mode and does not sleep",
                             port->path));
}

Wait module_probe(Module *module) {
    ApiMode mode = API_UNKNOWN;
    Wait wait = WAIT_TIMED_OUT;
    for (int i = 0; i < TRIES && wait == WAIT_TIMED_OUT; i++) {
        wait = ask_mode(module, (i + 1) * PROBE_TIMEOUT, &mode);
    }
    wait = wait == WAIT_TIMED_OUT ? explain_silence(module) : wait;
    module->port.decoder.mode = mode;
    return wait;
}

Family firmware_family(uint64_t hardware, uint64_t version) {
    static const struct {
        const char *hardware; // first bytes of HV
        uint64_t plain, mesh; // first digits of VR for 802.15.4 and DigiMesh
        Family otherwise;
    } lines[] = {
        {"\x21\x22\x2D\x2E\x30", 0x2, 0x9, FAMILY_ZIGBEE}, // S2C
        {"\x53", 0xC, 0xB, FAMILY_ZIGBEE},                 // S2C P5
        {"\x41\x42\x43\x52\x57", 0x2, 0x3, FAMILY_ZIGBEE}, // XBee 3 and RR
        {"\x17\x18", 0x1, 0x8, FAMILY_802_15_4},           // Series 1
        {"\x19\x1A\x1E", 0x10, 0x10, FAMILY_ZIGBEE},       // Series 2: nothing else
    };
    const uint64_t digit = version >> 12 & 0xF;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (memchr(lines[i].hardware, (uint8_t)(hardware >> 8), strlen(lines[i].hardware))) {
            return digit == lines[i].plain  ? FAMILY_802_15_4
                   : digit == lines[i].mesh ? FAMILY_DIGIMESH
                                            : lines[i].otherwise;
        }
    }
    return FAMILY_UNKNOWN;
}

static Wait await_network(Module *module) {
    uint64_t state = 0;
    Wait wait = module_command(module, "AI", AT_READ, &state);
    for (int i = 0; wait == WAIT_DONE && state != 0 && i < 2 * JOIN_PATIENCE; i++) {
        progress("waiting for the module to join its Zigbee network");
        wait = converse(&module->port, "", NULL, 0.5);
        wait = wait == WAIT_TIMED_OUT ? module_command(module, "AI", AT_READ, &state) : wait;
    }
    progress_end();
    if (wait == WAIT_DONE && state != 0) {
        return failed(fail("the module on %s has joined no Zigbee network (AI is 0x%02X); make it "
                           "the coordinator with CE=1",
                           module->port.path, (unsigned)state));
    }
    return wait;
}

// Not every firmware has every setting. `value` keeps its default unless the module tells.
static Wait read_optional(Module *module, const char *command, uint64_t *value) {
    Reply reply;
    const Wait wait = module_ask(module, (Request){.command = command, .value = AT_READ}, &reply);
    if (wait == WAIT_DONE && reply.status == AT_OK) {
        *value = big_endian(reply.value, reply.value_size);
    }
    return wait == WAIT_TIMED_OUT ? WAIT_DONE : wait;
}

Wait module_identify(Module *module) {
    uint64_t hardware = 0, version = 0, high = 0, low = 0, channel = 0;
    const struct {
        const char *command;
        uint64_t *value;
    } settings[] = {{"HV", &hardware}, {"VR", &version}, {"SH", &high}, {"SL", &low}};
    Wait wait = WAIT_DONE;
    for (size_t i = 0; i < COUNT_OF(settings) && wait == WAIT_DONE; i++) {
        wait = module_command(module, settings[i].command, AT_READ, settings[i].value);
    }
    module->address = high << 32 | low;
    module->family = firmware_family(hardware, version);
    wait = wait == WAIT_DONE && module->family == FAMILY_ZIGBEE ? await_network(module) : wait;
    wait = wait == WAIT_DONE ? read_optional(module, "CH", &channel) : wait;
    if (wait != WAIT_DONE) {
        return wait;
    }
    if (module->remote_timeout == 0) {
        module->remote_timeout = module->family == FAMILY_802_15_4 ? 1 : 6;
    }
    if (module->family != FAMILY_802_15_4) {
        note("%s firmware (HV %04X, VR %04X) may relay a weak anchor, and the reading is then the "
             "relay's; 802.15.4 firmware never does",
             family_names[module->family], (unsigned)hardware, (unsigned)version);
    }
    if (channel == CAPPED_CHANNEL) {
        note("channel 26 caps the power, so the levels will differ little; choose another CH");
    }
    return WAIT_DONE;
}

Wait module_discover(Module *module, void (*found)(void *context, uint64_t address),
                     void *context) {
    const Request request = {.command = "ND", .value = AT_READ};
    uint64_t tenths = 25, address = 0;
    Wait wait = read_optional(module, "NT", &tenths);
    wait = wait == WAIT_DONE ? failed(send_request(module, &request)) : wait;
    const double deadline = steady_time() + fmin((double)tenths / 10, 60) + LOCAL_TIMEOUT;
    Reply reply;
    // Some firmware closes the run with an empty reply.
    while (wait == WAIT_DONE && steady_time() < deadline &&
           (wait = await_reply(module, &request, deadline, &reply)) == WAIT_DONE &&
           reply.value_size > 0) {
        if (reply_node_address(&reply, &address) && address != module->address) {
            found(context, address);
        }
    }
    return wait == WAIT_TIMED_OUT ? WAIT_DONE : wait;
}

void module_close(Module *module) {
    port_close(&module->port);
    buffer_free(&module->outgoing);
}
