// A connection to an MQTT broker, kept up by a thread of its own.
#pragma once

#include "base/buffer.h"
#include "base/throttle.h"

#include <mosquitto.h>
#include <pthread.h>

#define PASSWORD_VARIABLE "RSSIKIT_MQTT_PASSWORD"

typedef struct {
    const char *host;
    int64_t port; // 0 for the usual one
    const char *user, *password_file, *client_id;
    bool uses_tls;
    const char *ca_file, *certificate, *key, *alpn;
    int protocol; // an index into mqtt_protocols
} BrokerSettings;

extern const char *const mqtt_protocols[];

// None of these is written to a head.
// clang-format off
#define BROKER_OPTIONS(s)                                                                          \
    {"host", "HOST", "the broker, or the path of its socket", .text = &(s).host,                   \
     .unrecorded = true},                                                                          \
    {"port", "N", "its port (default 1883, or 8883 with TLS)", .integer = &(s).port,               \
     .lowest = 1, .highest = 65535, .unrecorded = true},                                           \
    {"user", "NAME", "log in as NAME", .text = &(s).user, .unrecorded = true},                     \
    {"password-file", "FILE", "read the password from FILE (default: $" PASSWORD_VARIABLE ")",     \
     .text = &(s).password_file, .unrecorded = true},                                              \
    {"tls", NULL, "use TLS, trusting the system's authorities", .flag = &(s).uses_tls,             \
     .unrecorded = true},                                                                          \
    {"ca-file", "FILE", "use TLS, trusting only the authorities in FILE", .text = &(s).ca_file,    \
     .unrecorded = true},                                                                          \
    {"cert", "FILE", "use TLS with this client certificate", .text = &(s).certificate,             \
     .unrecorded = true},                                                                          \
    {"key", "FILE", "the certificate's private key", .text = &(s).key, .unrecorded = true},        \
    {"alpn", "NAME", "use TLS and ask for this protocol", .text = &(s).alpn, .unrecorded = true},  \
    {"client-id", "ID", "the client's name (default: a random one)", .text = &(s).client_id,       \
     .unrecorded = true},                                                                          \
    {"protocol", NULL, "version of MQTT", .choice = &(s).protocol, .choices = mqtt_protocols,      \
     .unrecorded = true}
// clang-format on

// Fills in what the settings imply. Fails if they contradict each other.
bool broker_settings_complete(BrokerSettings *settings);

typedef enum { BROKER_CONNECTING, BROKER_UP, BROKER_DOWN, BROKER_FAILED } BrokerState;

// Zero it and fill in the first part. The callbacks run on the network thread with `lock` held.
typedef struct {
    BrokerSettings settings;
    const char *const *topics; // subscribed to on each connection
    size_t topic_count;
    const char *will_topic, *will; // retained; may be NULL
    void (*on_up)(void *context);
    void (*on_message)(void *context, const struct mosquitto_message *message);
    void *context;

    pthread_mutex_t lock;
    pthread_cond_t changed; // the state, or a burst of messages has ended, or all is delivered
    BrokerState state;
    size_t unsent;    // messages that the broker is not known to have
    size_t abandoned; // those that were unsent when a connection broke

    struct mosquitto *client;
    pthread_t thread;
    bool has_thread, is_stopping;
    size_t received;
    char cause[256];
    Throttle outages, refusals;
    bool outage_was_reported;
} Broker;

// Returns once it is connected and subscribed, or `gives_up` says so. Only this first connection
// can fail: later ones are tried for ever.
bool broker_start(Broker *broker, bool (*gives_up)(void));

// These two need `lock`. Nothing is sent, and false is returned, while the broker is down.
bool broker_publish(Broker *broker, const char *topic, Text payload, int qos, bool retained);
void broker_wait(Broker *broker, double seconds);

void broker_stop(Broker *broker); // in any state

// The part of broker_start() that touches no network.
bool broker_configure(Broker *broker);
