#include "radio/anchors.h"

#include <math.h>

enum { SET_TRIES = 3, POLL_TRIES = 5, ROUNDS_BETWEEN_SETS = 4, ADDRESS_DIGITS = 16 };
enum { NO_REPLY = -1 }; // beside the statuses of AT

static Anchor *add_anchor(Anchors *anchors, uint64_t address, Text name) {
    char digits[ADDRESS_TEXT_SIZE];
    format_address(digits, address);
    name = name.size > 0 ? name : text_of(digits);
    for (size_t i = 0; i < anchors->count; i++) {
        if (anchors->items[i].address == address || text_is(name, anchors->items[i].name)) {
            return NULL;
        }
    }
    RESERVE(anchors->items, anchors->capacity, anchors->count + 1);
    anchors->items[anchors->count] = (Anchor){address, text_copy(name), .own_power = NO_POWER,
                                              .power = NO_POWER, .wanted_power = NO_POWER};
    return &anchors->items[anchors->count++];
}

void anchors_add(Anchors *anchors, uint64_t address) {
    add_anchor(anchors, address, (Text){0});
}

bool anchors_parse(Anchors *anchors, const char *list) {
    for (const char *item = list;; item++) {
        const Text whole = {item, strcspn(item, ",")};
        const char *equals = memrchr(item, '=', whole.size);
        const char *digits = equals != NULL ? equals + 1 : item;
        const Text name = {item, equals != NULL ? (size_t)(equals - item) : 0};
        const uint64_t address = strtoull(digits, NULL, 16);
        item += whole.size;
        // All zeros and FFFF would reach the coordinator, or every node at once.
        if (item - digits != ADDRESS_DIGITS || address <= 0xFFFF || !text_is_utf8(name) ||
            strspn(digits, "0123456789ABCDEFabcdef") != ADDRESS_DIGITS) {
            return fail("'%.*s' is not one module's address; give the 16 hex digits of SH and SL",
                        SHOWN(whole));
        }
        if (add_anchor(anchors, address, name) == NULL) {
            return fail("anchor '%.*s' repeats a name or an address", SHOWN(whole));
        }
        if (*item == '\0') {
            return true;
        }
    }
}

// Writes the power, or reads it into anchor->power. WAIT_TIMED_OUT stands for "not reached".
static Wait ask_power(Anchor *anchor, Module *module, int value, int *status) {
    Reply reply = {.status = AT_NOT_REACHED};
    if (value != AT_READ) { // with no reply it may still have changed, and become too faint
        anchor->needs_restoring = true;
        anchor->power = NO_POWER;
    }
    const Wait wait = module_ask(module, (Request){true, anchor->address, "PL", value}, &reply);
    *status = wait == WAIT_DONE ? reply.status : NO_REPLY;
    if (wait == WAIT_TIMED_OUT) { // a silent local module is a fault, not a lost poll
        uint64_t mode = 0;
        const Wait local = module_command(module, "AP", AT_READ, &mode);
        return local == WAIT_DONE ? WAIT_TIMED_OUT : local;
    }
    if (*status == AT_OK && value != AT_READ) {
        anchor->power = value;
    } else if (*status == AT_OK && reply.value_size > 0) {
        anchor->power = (int)(big_endian(reply.value, reply.value_size) & 0xFF);
        anchor->own_power = anchor->own_power == NO_POWER ? anchor->power : anchor->own_power;
    }
    return wait == WAIT_DONE && *status != AT_OK ? WAIT_TIMED_OUT : wait;
}

static Wait set_power(Anchor *anchor, Module *module, int power, int tries) {
    Wait wait = WAIT_TIMED_OUT;
    for (int i = 0, status = 0; i < tries && wait == WAIT_TIMED_OUT; i++) {
        wait = ask_power(anchor, module, power, &status);
    }
    return wait;
}

// DB has no sender, so it counts only if nothing else came between the anchor's reply and it.
static Wait read_level(Module *module, double *dbm) {
    const size_t disturbances = module_disturbances(module);
    Reply reply;
    const Wait wait = module_ask(module, (Request){.command = "DB", .value = AT_READ}, &reply);
    if (wait == WAIT_DONE && reply.status == AT_OK && disturbances == module_disturbances(module)) {
        *dbm = dbm_of_magnitude(big_endian(reply.value, reply.value_size));
    }
    return wait == WAIT_TIMED_OUT ? WAIT_DONE : wait;
}

// Sets *is_settled unless the attempt has to be made again. A lost poll is settled: asking again
// would hide how often the link fails.
static Wait attempt_poll(Anchors *anchors, Anchor *anchor, Module *module, int power, double *dbm,
                         bool *is_settled) {
    const size_t noise = module->port.decoder.skipped;
    int status = AT_OK;
    const Wait wait = ask_power(anchor, module, AT_READ, &status);
    if (wait != WAIT_DONE) {
        if (status != AT_NOT_REACHED && status != NO_REPLY && anchors->refused_count++ == 0) {
            note("anchor %s refused a poll with status %d; check its firmware and keys",
                 anchor->name, status);
        }
        // Noise on the serial line may have eaten a good reply.
        *is_settled = status != NO_REPLY || noise == module->port.decoder.skipped;
        return wait;
    }
    if (anchor->power != power) { // a write was lost, or the anchor has restarted
        return anchor->own_power == NO_POWER ? wait : set_power(anchor, module, power, SET_TRIES);
    }
    const Wait level = read_level(module, dbm);
    *is_settled = !isnan(*dbm);
    return level;
}

Wait anchor_poll(Anchors *anchors, Anchor *anchor, Module *module, int power, double *dbm) {
    Wait wait = WAIT_DONE;
    // At its last power it may be too faint to answer a read, so the write goes first.
    if (anchor->own_power != NO_POWER && anchor->power != power) {
        const bool is_new_level = anchor->wanted_power != power;
        const bool is_due = anchor->lost_in_a_row % ROUNDS_BETWEEN_SETS == 0;
        wait = set_power(anchor, module, power, is_new_level ? SET_TRIES : is_due);
    }
    anchor->wanted_power = power;
    *dbm = NAN;
    bool is_settled = false;
    for (int i = 0; i < POLL_TRIES && !is_settled && !wait_is_fatal(wait); i++) {
        wait = attempt_poll(anchors, anchor, module, power, dbm, &is_settled);
    }
    if (wait_is_fatal(wait)) {
        return wait;
    }
    anchors->spoiled_count += !is_settled;
    anchor->lost_in_a_row = isnan(*dbm) ? anchor->lost_in_a_row + is_settled : 0;
    return WAIT_DONE;
}

Wait anchors_restore(Anchors *anchors, Module *module, bool only_answering) {
    for (size_t i = 0; i < anchors->count; i++) {
        Anchor *anchor = &anchors->items[i];
        if (!anchor->needs_restoring || (only_answering && anchor->is_silent)) {
            continue;
        }
        int status = AT_OK;
        Wait wait = set_power(anchor, module, anchor->own_power, 1);
        wait = wait == WAIT_DONE ? ask_power(anchor, module, AT_READ, &status) : wait;
        if (wait_is_fatal(wait)) {
            return wait;
        }
        anchor->needs_restoring = wait != WAIT_DONE || anchor->power != anchor->own_power;
    }
    return WAIT_DONE;
}

void anchors_report_unrestored(const Anchors *anchors) {
    Buffer names = {0};
    for (size_t i = 0; i < anchors->count; i++) {
        if (anchors->items[i].needs_restoring) {
            buffer_printf(&names, "%s%s", names.size > 0 ? ", " : "", anchors->items[i].name);
        }
    }
    if (names.size > 0) {
        note("could not confirm that the power of %s is restored; switching off and on restores it",
             names.data);
    }
    buffer_free(&names);
}

void anchors_free(Anchors *anchors) {
    for (size_t i = 0; i < anchors->count; i++) {
        free(anchors->items[i].name);
    }
    free(anchors->items);
}
