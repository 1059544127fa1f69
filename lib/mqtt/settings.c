#include "mqtt/broker.h"

#include <unistd.h>

enum { PLAIN_PORT = 1883, TLS_PORT = 8883, PASSWORD_LIMIT = 65535, RECEIVE_MAXIMUM = 65535 };

const char *const mqtt_protocols[] = {"5", "3.1.1", NULL};

bool broker_settings_complete(BrokerSettings *settings) {
    settings->uses_tls |= settings->ca_file != NULL || settings->certificate != NULL ||
                          settings->alpn != NULL || settings->port == TLS_PORT;
    if (strchr(settings->host, '/') != NULL) {
        settings->port = 0; // the library's sign for a Unix socket
    } else if (settings->port == 0) {
        settings->port = settings->uses_tls ? TLS_PORT : PLAIN_PORT;
    }
    if ((settings->certificate == NULL) != (settings->key == NULL)) {
        return fail("--cert and --key go together");
    }
    return settings->password_file == NULL || settings->user != NULL ||
           fail("--password-file needs --user");
}

static bool succeeded(int result, const char *subject) {
    return result == MOSQ_ERR_SUCCESS ||
           fail("cannot use the %s: %s", subject, mosquitto_strerror(result));
}

static bool set_login(struct mosquitto *client, const BrokerSettings *settings) {
    const char *password = getenv(PASSWORD_VARIABLE);
    Buffer file = {0};
    bool ok = true;
    if (settings->password_file != NULL) {
        ok = buffer_read_file(&file, settings->password_file, PASSWORD_LIMIT);
        *buffer_extend(&file, 1) = '\0';
        file.data[strcspn(file.data, "\r\n")] = '\0';
        password = file.data;
    }
    ok = ok && succeeded(mosquitto_username_pw_set(client, settings->user, password), "user name");
    buffer_free(&file);
    return ok;
}

// Otherwise OpenSSL would prompt, from another thread, at every reconnection.
static int give_no_passphrase(char *passphrase, int size, int is_writing, void *context) {
    (void)size, (void)is_writing, (void)context;
    *passphrase = '\0';
    return 0;
}

// The library verifies the broker's certificate and name unless told not to, and it never is.
static bool set_tls(struct mosquitto *client, const BrokerSettings *settings) {
    const char *const files[] = {settings->ca_file, settings->certificate, settings->key};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] != NULL && access(files[i], R_OK) != 0) {
            return fail_errno("cannot read %s", files[i]);
        }
    }
    // mosquitto_tls_set() insists on a source of authorities; this directory adds none.
    const char *directory = settings->ca_file == NULL ? "/dev/null" : NULL;
    int result = mosquitto_tls_set(client, settings->ca_file, directory, settings->certificate,
                                   settings->key, give_no_passphrase);
    if (result == MOSQ_ERR_SUCCESS && settings->ca_file == NULL) {
        result = mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    }
    if (result == MOSQ_ERR_SUCCESS && settings->alpn != NULL) {
        result = mosquitto_string_option(client, MOSQ_OPT_TLS_ALPN, settings->alpn);
    }
    return succeeded(result, "TLS settings");
}

bool broker_configure(Broker *broker) {
    const BrokerSettings *settings = &broker->settings;
    struct mosquitto *client = mosquitto_new(settings->client_id, true, broker);
    broker->client = client;
    if (client == NULL) {
        return fail_errno("cannot make an MQTT client; check --client-id");
    }
    mosquitto_threaded_set(client, true);
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION,
                         settings->protocol == 0 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311);
    // With the usual 20, a broker queues the rest of a burst and drops what overflows.
    mosquitto_int_option(client, MOSQ_OPT_RECEIVE_MAXIMUM, RECEIVE_MAXIMUM);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    return (settings->user == NULL || set_login(client, settings)) &&
           (!settings->uses_tls || set_tls(client, settings)) &&
           (broker->will_topic == NULL ||
            succeeded(mosquitto_will_set(client, broker->will_topic, (int)strlen(broker->will),
                                         broker->will, 1, true),
                      "status topic"));
}
