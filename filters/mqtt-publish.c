#include "cli/stage.h"
#include "mqtt/outbox.h"

enum { PREFIX_LIMIT = 200 };

static void check_prefix(const char *option, const char *prefix) {
    const size_t size = strlen(prefix);
    if (size == 0 || size > PREFIX_LIMIT || *prefix == '$' || prefix[size - 1] == '/' ||
        mosquitto_pub_topic_check(prefix) != MOSQ_ERR_SUCCESS ||
        mosquitto_validate_utf8(prefix, (int)size) != MOSQ_ERR_SUCCESS) {
        usage_error("--%s takes a short topic with no wildcard, leading $ or final /", option);
    }
}

static void take_options(Outbox *outbox, const Words *devices, bool announces) {
    if (!broker_settings_complete(&outbox->broker.settings)) {
        usage_error("%s", failure_message());
    }
    check_prefix("prefix", outbox->prefix);
    check_prefix("discovery-prefix", outbox->discovery_prefix);
    if (announces && devices->count == 0) {
        usage_error(
            "--home-assistant needs a --device for each one to show, to keep passers-by out");
    }
    for (size_t i = 0; i < devices->count; i++) {
        if (!text_is_utf8(text_of(devices->items[i]))) {
            usage_error("--device must be UTF-8");
        }
        outbox_name_device(outbox, text_of(devices->items[i]));
    }
    outbox->discovery_prefix = announces ? outbox->discovery_prefix : NULL;
}

static bool handle(Stage *stage, const Record *record, void *outbox) {
    if (!record_expect(record, RECORD_FIX)) {
        return false;
    }
    if (record->type == RECORD_FIX || record->type == RECORD_TICK) {
        outbox_add(outbox, record);
    }
    return stage->output.name == NULL || stage_pass(stage, record);
}

static bool run(Stage *stage, Outbox *outbox) {
    const bool copies = stage->arguments.output != NULL;
    if ((copies && !stage_open_output(stage, WRITES_RECORDING)) || !stage_open_input(stage) ||
        (copies && !stage_write_head(stage, NULL)) || !outbox_connect(outbox)) {
        return false;
    }
    outbox->is_tracked = head_last_step(&stage->reader.head, "loc-track") != NULL;
    const bool ok = stage_each(stage, handle, outbox);
    char *cause = text_copy(text_of(failure_message()));
    const bool is_delivered = outbox_finish(outbox); // even after bad input, to go offline
    if (!ok) {
        failure_set("%s", cause);
    }
    free(cause);
    return ok && is_delivered;
}

int main(int argc, char **argv) {
    Outbox outbox = {.broker.settings.host = "localhost",
                     .prefix = "rssikit",
                     .discovery_prefix = "homeassistant",
                     .away = 120};
    Words devices = {0};
    bool announces = false;
    const Option options[] = {
        {"prefix", "TOPIC", "publish to TOPIC/DEVICE/fix", .text = &outbox.prefix},
        {"device", "NAME", "publish only this device; repeat it", .words = &devices},
        {"home-assistant", NULL, "show the room of each --device in Home Assistant",
         .flag = &announces},
        {"discovery-prefix", "TOPIC", "where Home Assistant looks for sensors",
         .text = &outbox.discovery_prefix},
        {"away", "SECONDS", "without loc-track, a silent device's room becomes not_home after this",
         .number = &outbox.away, .lowest = 1, .highest = 1e9},
        BROKER_OPTIONS(outbox.broker.settings),
        {0},
    };
    const Command command = {
        "mqtt-publish", "[FILE]...", "Publish fixes to an MQTT broker, as JSON.",
        .options = options,
        .output_help = "also record the stream to a new FILE, or pass it on if FILE is -"};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    take_options(&outbox, &devices, announces);
    const bool ok = run(&stage, &outbox);
    outbox_free(&outbox);
    return stage_finish(&stage, ok);
}
