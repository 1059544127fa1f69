#include "cli/stage.h"
#include "mqtt/inbox.h"

static const char *const usual_topics[] = {"espresense/devices/+/+", "+/+/BTtoMQTT/#",
                                           ESPRESENSE_STATUS, GATEWAY_STATUS};

static void check_usage(Broker *broker) {
    if (!broker_settings_complete(&broker->settings)) {
        usage_error("%s", failure_message());
    }
    for (size_t i = 0; i < broker->topic_count; i++) {
        const char *topic = broker->topics[i];
        if (*topic == '\0' || mosquitto_sub_topic_check(topic) != MOSQ_ERR_SUCCESS ||
            mosquitto_validate_utf8(topic, (int)strlen(topic)) != MOSQ_ERR_SUCCESS) {
            usage_error("'%s' is no topic filter; + stands for one whole level, # for the rest",
                        topic);
        }
    }
}

int main(int argc, char **argv) {
    Inbox inbox = {.broker.settings.host = "localhost", .stop_requested = stop_requested};
    Words topics = {0};
    double queue_mebibytes = 64;
    const Option options[] = {
        {"topic", "FILTER",
         "subscribe to this; repeat it (default: ESPresense and OpenMQTTGateway)", .words = &topics,
         .unrecorded = true},
        {"device-level", "N", "this topic level names a beacon record's device (default: all)",
         .integer = &inbox.parser.device_level, .lowest = 1, .highest = 64},
        PULSE_OPTIONS(inbox.pulse),
        {"queue", "MIB", "hold this much while the next stage is busy", .number = &queue_mebibytes,
         .lowest = 0.01, .highest = 1024, .unrecorded = true},
        BROKER_OPTIONS(inbox.broker.settings),
        {0},
    };
    const Command command = {"mqtt-capture", NULL, "Read signal strengths from an MQTT broker.",
                             .options = options,
                             .output_help = "record to a new FILE, synced each second"};
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    inbox.queue_limit = (size_t)(queue_mebibytes * (1 << 20));
    inbox.broker.topics = topics.count > 0 ? topics.items : usual_topics;
    inbox.broker.topic_count = topics.count > 0 ? topics.count : COUNT_OF(usual_topics);
    check_usage(&inbox.broker);

    stop_on_signal();
    const bool ok = inbox_connect(&inbox) && stage_open_output(&stage, WRITES_RECORDING) &&
                    stage_write_head(&stage, NULL) && inbox_run(&inbox, &stage.output);
    inbox_free(&inbox);
    return stage_finish(&stage, ok);
}
