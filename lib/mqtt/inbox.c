#include "mqtt/inbox.h"

static const double STOP_DELAY = 0.25; // seconds; a signal does not end a wait on a condition

// A node leaves "offline" as its will, retained, so even one that was dead from the start shows.
static void watch_nodes(Inbox *inbox, const Message *message) {
    const char *topic = message->topic.data;
    bool is_espresense = false, is_gateway = false;
    if (!text_is(message->payload, "offline")) {
        return;
    }
    mosquitto_topic_matches_sub(ESPRESENSE_STATUS, topic, &is_espresense);
    mosquitto_topic_matches_sub(GATEWAY_STATUS, topic, &is_gateway);
    if ((is_espresense || is_gateway) && throttle_allows(&inbox->offline)) {
        const char *end = strrchr(topic, '/');
        const char *slash = memrchr(topic, '/', (size_t)(end - topic));
        const Text node = {slash + 1, (size_t)(end - slash - 1)};
        note("anchor %.*s is offline; check its power and network", SHOWN(node));
    }
}

static void take_message(void *context, const struct mosquitto_message *received) {
    Inbox *inbox = context;
    if (pulse_is_over(&inbox->pulse)) {
        return;
    }
    if (inbox->queue.size >= inbox->queue_limit) {
        if (throttle_allows(&inbox->dropped)) {
            note("the next stage is too slow and the queue is full, so messages are being dropped; "
                 "raise --queue, or split the topics");
        }
        return;
    }
    const Message message = {
        .topic = text_of(received->topic),
        .payload = {received->payload != NULL ? received->payload : "",
                    (size_t)received->payloadlen},
        .t = unix_time(),
        .retained = received->retain,
    };
    pulse_beat(&inbox->pulse, message.t, &inbox->queue);
    watch_nodes(inbox, &message);
    const MessageKind kind = message_parse(&inbox->parser, &message, &inbox->queue);
    inbox->pulse.written += kind == MESSAGE_READING;
    inbox->ignored_count += kind == MESSAGE_IGNORED;
    if (kind == MESSAGE_BAD && throttle_allows(&inbox->bad)) {
        Buffer storage = {0};
        const Text topic = without_keys(message.topic, &storage);
        note("skipped a message on %.*s (%zu so far): %s", SHOWN(topic), inbox->bad.count,
             failure_message());
        buffer_free(&storage);
    }
}

bool inbox_connect(Inbox *inbox) {
    inbox->parser.trusts_own_clock = true; // windows are closed by this machine's ticks
    inbox->broker.on_message = take_message;
    inbox->broker.context = inbox;
    pulse_start(&inbox->pulse);
    return broker_start(&inbox->broker, inbox->stop_requested);
}

// Swaps the queue for the output's empty buffer. Returns whether more may follow.
static bool collect(Inbox *inbox, Buffer *batch) {
    pthread_mutex_lock(&inbox->broker.lock);
    if (inbox->queue.size == 0) {
        broker_wait(&inbox->broker, fmin(pulse_wait(&inbox->pulse), STOP_DELAY));
    }
    const bool goes_on = !inbox->stop_requested() && !pulse_is_over(&inbox->pulse);
    pulse_beat(&inbox->pulse, unix_time(), &inbox->queue);
    const Buffer empty = *batch;
    *batch = inbox->queue;
    inbox->queue = empty;
    pthread_mutex_unlock(&inbox->broker.lock);
    return goes_on;
}

bool inbox_run(Inbox *inbox, Output *output) {
    bool ok = output_flush(output);
    while (ok && collect(inbox, &output->buffer)) {
        ok = output_flush(output);
    }
    broker_stop(&inbox->broker);
    buffer_append_text(&output->buffer, buffer_text(&inbox->queue));
    if (ok && inbox->bad.count + inbox->dropped.count > 0) {
        note("skipped %zu bad messages, and dropped %zu from a full queue", inbox->bad.count,
             inbox->dropped.count);
    }
    if (ok && inbox->pulse.written == 0) {
        note("no reading came (%zu other messages did); check --topic", inbox->ignored_count);
    }
    return ok;
}

void inbox_free(Inbox *inbox) {
    broker_stop(&inbox->broker);
    message_parser_free(&inbox->parser);
    buffer_free(&inbox->queue);
}
