#include "mqtt/outbox.h"

#include "base/anchor.h"
#include "mqtt/wording.h"
#include "stream/fix.h"

enum { UNSENT_LIMIT = 4096 };

static const double DELIVERY_PATIENCE = 10; // seconds without progress

// At QoS 1 the library would repeat an unconfirmed state after an outage, over the current one.
static void retain(Outbox *outbox, size_t index, const char *leaf, const Buffer *payload) {
    device_topic(&outbox->topic, outbox->prefix, outbox->devices.items[index], leaf);
    broker_publish(&outbox->broker, outbox->topic.data, buffer_text(payload), 0, true);
}

// A restarted broker may have forgotten everything. States go first, so that no stale one shows.
static void announce(void *context) {
    Outbox *outbox = context;
    outbox->has_probed = false;
    if (outbox->discovery_prefix == NULL) {
        return;
    }
    for (size_t i = 0; i < outbox->devices.count; i++) {
        retain(outbox, i, "attributes", &outbox->sensors[i].attributes);
        retain(outbox, i, "room", &outbox->sensors[i].room);
        outbox->topic.size = outbox->payload.size = 0;
        write_discovery(&outbox->topic, &outbox->payload, outbox->discovery_prefix, outbox->prefix,
                        outbox->devices.items[i]);
        broker_publish(&outbox->broker, outbox->topic.data, buffer_text(&outbox->payload), 1, true);
    }
    broker_publish(&outbox->broker, outbox->will_topic.data, text_of("online"), 1, true);
}

void outbox_name_device(Outbox *outbox, Text name) {
    char storage[MAC_DIGITS];
    if (names_add(&outbox->keys, anchor_canonical(name, storage)) == outbox->devices.count) {
        names_add(&outbox->devices, name);
    }
}

static bool never(void) {
    return false;
}

bool outbox_connect(Outbox *outbox) {
    outbox->clock = NAN;
    outbox->sensors = NEW(Sensor, outbox->devices.count);
    for (size_t i = 0; i < outbox->devices.count; i++) {
        buffer_printf(&outbox->sensors[i].room, ROOM_UNKNOWN);
        buffer_printf(&outbox->sensors[i].attributes, "{}");
        outbox->sensors[i].placed_at = NAN;
    }
    if (outbox->discovery_prefix != NULL) {
        outbox->broker.will_topic = status_topic(&outbox->will_topic, outbox->prefix);
        outbox->broker.will = "offline";
    }
    outbox->broker.on_up = announce;
    outbox->broker.context = outbox;
    return broker_start(&outbox->broker, never);
}

static void update_sensor(Outbox *outbox, size_t index, const Record *fix) {
    Sensor *sensor = &outbox->sensors[index];
    sensor->attributes.size = outbox->payload.size = 0;
    write_fix_json(&sensor->attributes, fix);
    retain(outbox, index, "attributes", &sensor->attributes);
    write_room(&outbox->payload, fix);
    // Scans that hear nothing keep coming from a device that has left, and do not bring it back.
    const bool stays_away =
        fix->status == STATUS_NO_SIGNAL && text_is(buffer_text(&sensor->room), ROOM_AWAY);
    if (!stays_away && !text_equals(buffer_text(&outbox->payload), buffer_text(&sensor->room))) {
        sensor->room.size = 0;
        buffer_append_text(&sensor->room, buffer_text(&outbox->payload));
        retain(outbox, index, "room", &sensor->room);
    }
    if (fix->status == STATUS_OK || fix->status == STATUS_UNKNOWN) {
        sensor->placed_at = outbox->clock;
        sensor->has_fix = true;
    }
}

static void send_away(Outbox *outbox, size_t index) {
    Labels labels = {0};
    Buffer bytes = {0};
    Record fix = {0};
    label_set_number(&labels, FIELD_T, outbox->clock);
    label_set_text(&labels, FIELD_DEVICE, outbox->devices.items[index]);
    emit_fix(&bytes, &(Fix){.status = STATUS_AWAY, .radius = NAN, .confidence = NAN}, &labels,
             false, 0);
    if (record_parse(&fix, buffer_text(&bytes)) == PARSED) {
        update_sensor(outbox, index, &fix);
    }
    record_free(&fix);
    buffer_free(&bytes);
}

static void expire_sensors(Outbox *outbox) {
    for (size_t i = 0; i < outbox->devices.count; i++) {
        Sensor *sensor = &outbox->sensors[i];
        sensor->placed_at = isnan(sensor->placed_at) ? outbox->clock : sensor->placed_at;
        if (outbox->clock - sensor->placed_at >= outbox->away &&
            !(outbox->is_tracked && sensor->has_fix) &&
            !text_is(buffer_text(&sensor->room), ROOM_AWAY)) {
            send_away(outbox, i);
        }
    }
}

static void await_delivery(Broker *broker) {
    double deadline = steady_time() + DELIVERY_PATIENCE;
    while (broker->state == BROKER_UP && broker->unsent > 0 && steady_time() < deadline) {
        const size_t before = broker->unsent;
        broker_wait(broker, 0.1);
        deadline = broker->unsent < before ? steady_time() + DELIVERY_PATIENCE : deadline;
    }
}

static void publish_fix(Outbox *outbox, const Record *fix) {
    const size_t index = anchor_find(&outbox->keys, fix->labels.device);
    if (outbox->devices.count > 0 && index == NOT_FOUND) {
        return;
    }
    outbox->payload.size = 0;
    write_fix_json(&outbox->payload, fix);
    device_topic(&outbox->topic, outbox->prefix,
                 index == NOT_FOUND ? fix->labels.device : outbox->devices.items[index], "fix");
    // The first goes at QoS 1, since only that gets an answer if the broker forbids it.
    const int qos = outbox->has_probed ? 0 : 1;
    outbox->lost_count += !broker_publish(&outbox->broker, outbox->topic.data,
                                          buffer_text(&outbox->payload), qos, false);
    outbox->has_probed = true;
    if (qos == 1) { // or later fixes would overtake it
        await_delivery(&outbox->broker);
    }
    if (outbox->discovery_prefix != NULL) {
        update_sensor(outbox, index, fix);
    }
}

void outbox_add(Outbox *outbox, const Record *record) {
    Broker *broker = &outbox->broker;
    pthread_mutex_lock(&broker->lock);
    while (broker->state == BROKER_UP && broker->unsent >= UNSENT_LIMIT) {
        broker_wait(broker, 0.01);
    }
    if (record_has(record, FIELD_T)) {
        outbox->clock = fmax(outbox->clock, record->labels.t);
    }
    if (record->type == RECORD_FIX) {
        publish_fix(outbox, record);
    } else if (outbox->discovery_prefix != NULL) {
        expire_sensors(outbox);
    }
    pthread_mutex_unlock(&broker->lock);
}

bool outbox_finish(Outbox *outbox) {
    Broker *broker = &outbox->broker;
    pthread_mutex_lock(&broker->lock);
    if (broker->will != NULL) {
        broker_publish(broker, broker->will_topic, text_of(broker->will), 1, true);
    }
    await_delivery(broker);
    const bool is_up = broker->state == BROKER_UP && broker->unsent == 0;
    const size_t lost = outbox->lost_count + broker->unsent + broker->abandoned;
    const size_t refused = broker->refusals.count;
    pthread_mutex_unlock(&broker->lock);
    if (lost > 0 && is_up) {
        note("%zu messages fell into an outage of the broker and were not published", lost);
    }
    if (refused > 0) {
        return fail("the broker refused messages; give this user the right to publish under %s",
                    outbox->prefix);
    }
    return is_up || lost == 0 ||
           fail("%zu messages were not published, and %s is still out of reach; check the broker",
                lost, broker->settings.host);
}

void outbox_free(Outbox *outbox) {
    broker_stop(&outbox->broker);
    for (size_t i = 0; outbox->sensors != NULL && i < outbox->devices.count; i++) {
        buffer_free(&outbox->sensors[i].room);
        buffer_free(&outbox->sensors[i].attributes);
    }
    free(outbox->sensors);
    names_free(&outbox->devices);
    names_free(&outbox->keys);
    buffer_free(&outbox->will_topic);
    buffer_free(&outbox->topic);
    buffer_free(&outbox->payload);
}
