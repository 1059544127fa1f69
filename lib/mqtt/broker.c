#include "mqtt/broker.h"

#include <errno.h>
#include <mqtt_protocol.h>
#include <signal.h>
#include <stdio.h>

enum { KEEPALIVE = 30, BURST_LIMIT = 256, LOOP_MILLISECONDS = 1000, FIRST_REFUSAL = 0x80 };

static const double CONNECT_PATIENCE = 15, FIRST_RETRY = 0.1, SLOWEST_RETRY = 5; // seconds

void broker_wait(Broker *broker, double seconds) {
    const double until = steady_time() + fmax(seconds, 0);
    const struct timespec time = {(time_t)until, (long)((until - floor(until)) * 1e9)};
    pthread_cond_timedwait(&broker->changed, &broker->lock, &time);
}

static Broker *enter(void *context) {
    Broker *broker = context;
    pthread_mutex_lock(&broker->lock);
    return broker;
}

static void leave(Broker *broker) {
    pthread_mutex_unlock(&broker->lock);
    pthread_cond_broadcast(&broker->changed);
}

// The first cause is the telling one; what follows is only "connection lost".
static void explain(Broker *broker, const char *cause, const char *remedy) {
    if (broker->cause[0] == '\0') {
        const size_t size = strlen(cause);
        snprintf(broker->cause, sizeof broker->cause, "%.*s; %s",
                 (int)smaller(size - (size > 0 && cause[size - 1] == '.'), 140), cause, remedy);
    }
}

static void come_up(Broker *broker) {
    if (broker->outage_was_reported) {
        note("connected to %s again", broker->settings.host);
    }
    broker->outage_was_reported = false;
    broker->state = BROKER_UP;
    broker->abandoned += broker->unsent;
    broker->unsent = 0;
    if (broker->on_up != NULL) {
        broker->on_up(broker->context);
    }
}

static void on_connect(struct mosquitto *client, void *context, int code) {
    Broker *broker = enter(context);
    if (code == CONNACK_REFUSED_PROTOCOL_VERSION || code == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION) {
        explain(broker, "the broker does not speak this version of MQTT", "try another --protocol");
    } else if (code != 0) {
        explain(broker,
                code < FIRST_REFUSAL ? mosquitto_connack_string(code)
                                     : mosquitto_reason_string(code),
                "check --user, the password and --client-id");
    } else if (broker->topic_count == 0) {
        come_up(broker);
    } else {
        mosquitto_subscribe_multiple(client, NULL, (int)broker->topic_count,
                                     (char *const *)broker->topics, 1, 0, NULL);
    }
    leave(broker);
}

static void on_subscribe(struct mosquitto *client, void *context, int id, int count,
                         const int *granted) {
    (void)id;
    Broker *broker = enter(context);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok &= granted[i] < FIRST_REFUSAL;
    }
    if (ok) {
        come_up(broker);
    } else {
        explain(broker, "the broker refused a subscription",
                "check --topic and this user's rights");
        mosquitto_disconnect(client);
    }
    leave(broker);
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *message) {
    (void)client;
    Broker *broker = enter(context);
    broker->received++;
    if (broker->on_message != NULL && !broker->is_stopping) {
        broker->on_message(broker->context, message);
    }
    pthread_mutex_unlock(&broker->lock); // the waiter is woken once, after the burst
}

static void on_publish(struct mosquitto *client, void *context, int id, int reason,
                       const mosquitto_property *properties) {
    (void)client, (void)id, (void)properties;
    Broker *broker = enter(context);
    broker->unsent -= broker->unsent > 0;
    if (reason >= FIRST_REFUSAL && throttle_allows(&broker->refusals)) {
        note("the broker refused a message (%s); check this user's rights",
             mosquitto_reason_string(reason));
    }
    if (broker->unsent == 0) {
        pthread_cond_broadcast(&broker->changed);
    }
    pthread_mutex_unlock(&broker->lock);
}

// Errors are logged only from the network thread, which alone writes `cause`.
static void on_log(struct mosquitto *client, void *context, int level, const char *line) {
    (void)client;
    Broker *broker = context;
    if (level == MOSQ_LOG_ERR && broker->settings.uses_tls) {
        explain(broker, line,
                "check --host against the broker's certificate, and --ca-file, --cert and --key");
    }
}

// One wait, then all that has arrived, without the library's select() between messages.
static int exchange(Broker *broker) {
    size_t before = broker->received;
    int result = mosquitto_loop(broker->client, LOOP_MILLISECONDS, 1);
    const bool has_news = broker->received != before;
    for (int i = 0; result == MOSQ_ERR_SUCCESS && broker->received != before && i < BURST_LIMIT;
         i++) {
        before = broker->received;
        result = mosquitto_loop_read(broker->client, 1);
    }
    if (has_news) {
        pthread_cond_broadcast(&broker->changed);
    }
    return result;
}

static bool is_stopping(Broker *broker) {
    const bool stopping = enter(broker)->is_stopping;
    pthread_mutex_unlock(&broker->lock);
    return stopping;
}

static void hold_connection(Broker *broker) {
    const BrokerSettings *settings = &broker->settings;
    broker->cause[0] = '\0';
    int result = mosquitto_connect(broker->client, settings->host, (int)settings->port, KEEPALIVE);
    const double deadline = steady_time() + CONNECT_PATIENCE;
    while (result == MOSQ_ERR_SUCCESS && !is_stopping(broker)) {
        const bool is_late = broker->state != BROKER_UP && steady_time() > deadline;
        result = is_late ? MOSQ_ERR_TIMEOUT : exchange(broker);
    }
    if (result == MOSQ_ERR_SUCCESS && broker->state == BROKER_UP) {
        mosquitto_disconnect(broker->client); // so that the will is not sent
        mosquitto_loop_write(broker->client, 1);
    }
    explain(broker, result == MOSQ_ERR_ERRNO ? strerror(errno) : mosquitto_strerror(result),
            "check that a broker runs there, and what it wants of --tls and --cert");
}

static void *keep_connected(void *context) {
    Broker *broker = context;
    double delay = FIRST_RETRY;
    for (bool goes_on = true; goes_on;) {
        const double began = steady_time();
        hold_connection(broker);
        enter(broker);
        goes_on = !broker->is_stopping && broker->state != BROKER_CONNECTING;
        if (goes_on && !broker->outage_was_reported && throttle_allows(&broker->outages)) {
            note("lost the connection to %s (%.*s); trying again", broker->settings.host,
                 (int)strcspn(broker->cause, ";"), broker->cause);
            broker->outage_was_reported = true;
        }
        if (!broker->is_stopping) {
            broker->state = goes_on ? BROKER_DOWN : BROKER_FAILED;
        }
        pthread_cond_broadcast(&broker->changed);
        delay =
            steady_time() - began > SLOWEST_RETRY ? FIRST_RETRY : fmin(2 * delay, SLOWEST_RETRY);
        if (goes_on) {
            broker_wait(broker, delay);
            goes_on = !broker->is_stopping;
        }
        leave(broker);
    }
    return NULL;
}

static void interrupt(int number) {
    (void)number;
}

// The thread takes only SIGUSR1, which breaks it out of a connect() that would take minutes.
static bool start_thread(Broker *broker) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGUSR1);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    errno = pthread_create(&broker->thread, NULL, keep_connected, broker);
    broker->has_thread = errno == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return broker->has_thread || fail_errno("cannot start a thread");
}

bool broker_start(Broker *broker, bool (*gives_up)(void)) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&broker->changed, &attributes);
    pthread_mutex_init(&broker->lock, NULL);
    mosquitto_lib_init();
    if (!broker_configure(broker)) {
        return false;
    }
    mosquitto_connect_callback_set(broker->client, on_connect);
    mosquitto_subscribe_callback_set(broker->client, on_subscribe);
    mosquitto_message_callback_set(broker->client, on_message);
    mosquitto_publish_v5_callback_set(broker->client, on_publish);
    if (broker->settings.uses_tls) { // with a callback, the library formats a line for each message
        mosquitto_log_callback_set(broker->client, on_log);
    }
    if (!start_thread(broker)) {
        return false;
    }
    const double deadline = steady_time() + CONNECT_PATIENCE;
    enter(broker);
    while (broker->state == BROKER_CONNECTING && steady_time() < deadline && !gives_up()) {
        broker_wait(broker, FIRST_RETRY);
    }
    const BrokerState state = broker->state;
    leave(broker);
    if (state == BROKER_UP || state == BROKER_DOWN || gives_up()) {
        return true;
    }
    const BrokerSettings *settings = &broker->settings;
    failure_set("%s", state == BROKER_FAILED ? broker->cause
                                             : "no answer; check --host, --port and --tls");
    return settings->port > 0
               ? fail_at("cannot connect to %s port %d", settings->host, (int)settings->port)
               : fail_at("cannot connect to %s", settings->host);
}

bool broker_publish(Broker *broker, const char *topic, Text payload, int qos, bool retained) {
    const bool ok = broker->state == BROKER_UP &&
                    mosquitto_publish(broker->client, NULL, topic, (int)payload.size, payload.data,
                                      qos, retained) == MOSQ_ERR_SUCCESS;
    broker->unsent += ok;
    return ok;
}

void broker_stop(Broker *broker) {
    if (broker->has_thread) {
        enter(broker)->is_stopping = true;
        leave(broker);
        while (pthread_tryjoin_np(broker->thread, NULL) == EBUSY) {
            pthread_kill(broker->thread, SIGUSR1);
            nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        }
        broker->has_thread = false;
    }
    if (broker->client != NULL) {
        mosquitto_destroy(broker->client);
        mosquitto_lib_cleanup();
        broker->client = NULL;
    }
}
