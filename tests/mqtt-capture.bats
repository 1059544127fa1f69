#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets job and at; jq has its own variables
load common
load live

READINGS='map(select(.rssi))'
TOPIC=espresense/devices/tag/hall

# Starts a capture into ./out, whose head is written once it has subscribed.
capture() {
    rm -f out
    start mqtt-capture "${at[@]}" -o out "$@" 2>err
    capturer=$job
    eventually has 1 head out
}

finish() {
    kill -INT "$capturer"
    await "$capturer"
}

# certify NAME [EXTENSION]: NAME.crt and NAME.key, signed by ca.crt unless there is no extension.
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$1" \
        -keyout "$1.key" -out "$1.crt" ${2:+-CA ca.crt -CAkey ca.key -addext "$2"} 2>/dev/null
}

@test "mqtt-capture: reads the four payloads, stamps them, and skips retained ones" {
    start_broker
    say "$TOPIC" '{"id":"old","rssi":-1}' --retain
    capture --topic '#' --device-level 2 --count 4
    say espresense/rooms/hall/status online
    say "$TOPIC" '{"id":"tag","rssi":-74.5,"rxAdj":2,"irk":"00112233445566778899aabbccddeeff"}'
    say home/attic/BTtoMQTT/C21122334455 '{"id":"C2:11:22:33:44:55","rssi":-72}'
    say site/cart/beacons '{"anchors":[{"mac":"0A1B2C3D4E5F","rssi":-61}]}'
    say find '{"t":1000000000000,"d":"phone","s":{"wifi":{"ap":-58}}}'
    await "$capturer"
    conforms <out
    holds "$READINGS"' | all(now - .t | fabs < 600) and (map([.anchor, .rssi]) ==
        [["hall", -72.5], ["attic", -72], [null, {"0a1b2c3d4e5f": -61}], [null, {"ap": -58}]])
        and .[0].device == "tag" and .[2].device == "cart"' <out
    run ! grep -a 00112233 out
    [[ ! -s err ]]
}

@test "mqtt-capture: ticks in silence, and says that nothing came" {
    start_broker
    mqtt-capture "${at[@]}" --duration 1.2 2>err | holds 'any(.type == "tick") and last.type == "end"'
    grep 'no reading came.*--topic' err
}

@test "mqtt-capture: bad messages are counted, without flooding the log or showing a key" {
    start_broker
    capture --count 1
    yes '{"id": broken' | head -n 500 >lines || true
    mosquitto_pub "${at[@]}" -q 1 -l -t espresense/devices/irk:00112233445566778899aabbccddeeff/hall <lines
    say "$TOPIC" '{"id":"tag","rssi":-60}'
    await "$capturer"
    holds "$READINGS"' | length == 1' <out
    grep 'skipped 500 bad' err
    (($(wc -l <err) <= 5))
    run ! grep 00112233 err
}

@test "mqtt-capture: reports the nodes that are offline, or go so" {
    start_broker
    say espresense/rooms/attic/status offline --retain
    say espresense/rooms/hall/status online --retain
    capture --count 1
    say home/cellar/LWT offline
    say "$TOPIC" '{"id":"tag","rssi":-60}'
    await "$capturer"
    [[ $(cut -d ' ' -f 3-5 err | paste -sd ' ') == 'attic is offline; cellar is offline;' ]]
}

@test "mqtt-capture: subscribes again after a restart of the broker" {
    for protocol in 5 3.1.1; do
        start_broker
        capture --protocol "$protocol"
        say "$TOPIC" '{"id":"tag","rssi":-60}'
        eventually has 1 packet out
        stop_broker
        eventually has 1 'lost the connection' err
        start_broker
        subscribed 'espresense/devices/+/+'
        say "$TOPIC" '{"id":"tag","rssi":-61}'
        eventually has 2 packet out
        finish
        holds "$READINGS"' | map(.rssi) == [-60, -61]' <out
        [[ $(wc -l <err) == 2 ]]
        stop_broker
    done
}

# Publishes 30,000 readings while nothing reads ./pipe.
flood_while_stalled() {
    mkfifo pipe
    exec 7<>pipe
    start mqtt-capture "${at[@]}" "$@" >pipe 2>err 7>&-
    exec 8<pipe 7>&-
    subscribed 'espresense/devices/+/+'
    seq -f '{"id":"%g","rssi":-60}' 30000 | mosquitto_pub "${at[@]}" -q 1 -l -t "$TOPIC"
}

@test "mqtt-capture: loses nothing while the next stage is stalled" {
    start_broker
    flood_while_stalled --count 30000 --duration 60
    holds "$READINGS"' | map(.device | tonumber) == [range(1; 30001)]' <&8
    [[ ! -s err ]]
}

@test "mqtt-capture: a full queue drops messages and says how many" {
    start_broker
    flood_while_stalled --queue 0.1
    eventually has 1 'queue is full' err
    kill -INT "$job"
    conforms <&8
    await "$job"
    grep -E 'dropped [1-9][0-9]* from a full queue' err
}

@test "mqtt-capture: the password comes from a file or the environment, and stays out of the head" {
    mosquitto_passwd -b -c passwords resident 'open sesame'
    start_broker 'allow_anonymous false' "password_file $PWD/passwords"
    refuses 1 'ot authori[sz]ed.*--user' mqtt-capture "${at[@]}" -o none
    RSSIKIT_MQTT_PASSWORD=wrong refuses 1 'ot authori[sz]ed' mqtt-capture "${at[@]}" --user resident
    [[ ! -e none ]]
    RSSIKIT_MQTT_PASSWORD='open sesame' mqtt-capture "${at[@]}" --user resident --duration 0.01 >first
    echo 'open sesame' >secret
    capture --user resident --password-file secret --count 1
    say "$TOPIC" '{"id":"tag","rssi":-60}' -u resident -P 'open sesame'
    await "$capturer"
    run -1 grep -aE 'sesame|resident|127\.0|secret' out first err
}

@test "mqtt-capture: TLS verifies the broker's authority and name" {
    certify ca && certify stranger && certify good subjectAltName=IP:127.0.0.1
    certify misnamed subjectAltName=DNS:broker.invalid
    start_broker "certfile $PWD/good.crt" "keyfile $PWD/good.key"
    refuses 1 'certificate verify failed' mqtt-capture "${at[@]}" --ca-file stranger.crt
    refuses 1 'certificate verify failed' mqtt-capture "${at[@]}" --tls
    refuses 1 'cannot connect.*--tls' mqtt-capture "${at[@]}"
    SSL_CERT_FILE=ca.crt mqtt-capture "${at[@]}" --tls --duration 0.01 | conforms
    SSL_CERT_FILE=ca.crt refuses 1 'verify failed' mqtt-capture "${at[@]}" --ca-file stranger.crt
    stop_broker
    start_broker "certfile $PWD/misnamed.crt" "keyfile $PWD/misnamed.key"
    refuses 1 'host name verification failed' mqtt-capture "${at[@]}" --ca-file ca.crt
}

@test "mqtt-capture: shows a client certificate, again after a restart" {
    certify ca && certify good subjectAltName=IP:127.0.0.1 && certify client extendedKeyUsage=clientAuth
    settings=("certfile $PWD/good.crt" "keyfile $PWD/good.key" "cafile $PWD/ca.crt" 'require_certificate true')
    start_broker "${settings[@]}"
    refuses 1 'cannot connect.*--cert' mqtt-capture "${at[@]}" --ca-file ca.crt
    capture --ca-file ca.crt --cert client.crt --key client.key --alpn mqtt --count 300
    stop_broker
    start_broker "${settings[@]}"
    subscribed 'espresense/devices/+/+'
    seq -f '{"id":"%g","rssi":-60}' 300 |
        mosquitto_pub "${at[@]}" --cafile ca.crt --cert client.crt --key client.key -l -t "$TOPIC"
    await "$capturer"
    holds "$READINGS | length == 300" <out
}

@test "mqtt-capture: no broker and bad usage get one line" {
    at=(--host ./absent.socket)
    refuses 1 'cannot connect to ./absent.socket.*check that a broker runs' mqtt-capture "${at[@]}"
    refuses 1 'cannot read absent' mqtt-capture "${at[@]}" --ca-file absent
    refuses 2 'no topic filter' mqtt-capture "${at[@]}" --topic 'a/#/b'
    refuses 2 'go together' mqtt-capture "${at[@]}" --cert client.crt
    refuses 2 'needs --user' mqtt-capture "${at[@]}" --password-file secret
}
