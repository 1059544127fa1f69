# shellcheck shell=bash
# For tests of live stages: an emulated radio, a private broker, and jobs that end with the test.

PATH=$PATH:/usr/sbin
started=()

teardown() {
    local job
    for job in "${started[@]}"; do
        kill -KILL -- "-$job" 2>/dev/null || true
        wait "$job" 2>/dev/null || true
    done
}

# Runs a command in the background and in a process group of its own, as a terminal would. Its id
# lands in $job, so `kill -INT -- -$job` is Ctrl-C.
start() {
    env --default-signal setsid "$@" <&0 3>&- &
    job=$!
    started+=("$job")
}

# Repeats a command until it succeeds. The limit is there only so that a failure ends.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || { "$@" && return || return 1; }
        sleep 0.05
    done
}

is_gone() {
    ! kill -0 "$1"
}

# Like wait, but a job that hangs fails the test.
await() {
    eventually is_gone "$1" && wait "$1"
}

# has COUNT TEXT FILE: the text is in the file that often, or more. Streams spell out their keys.
has() {
    (($(grep -aoF -- "$2" "$3" | wc -l) >= $1))
}

# start_radio [OPTION]...: the port is ./radio, and the requests are in radio.log.
start_radio() {
    rm -f radio
    start "$PYTHON" "$ROOT/tests/tools/xbee_emulator.py" radio --log radio.log "$@"
    eventually test -e radio
}

# The jq filter is true of the array of requests.
radio_saw() {
    jq --slurp --exit-status "$1" radio.log >/dev/null
}

# start_broker [CONFIGURATION LINE]...: on a free loopback port, or again on the same one.
# ${at[@]} are the options that reach it, for our stages and for mosquitto's clients.
start_broker() {
    port=${port:-$("$PYTHON" -c 'import socket
with socket.create_server(("127.0.0.1", 0)) as s: print(s.getsockname()[1])')}
    at=(--host 127.0.0.1 --port "$port")
    printf '%s\n' "user $(id -un)" "listener $port 127.0.0.1" 'allow_anonymous true' \
        'log_type '{error,information,notice,subscribe} "$@" >broker.conf
    : >broker.log
    start mosquitto -c broker.conf 2>>broker.log
    broker=$job
    eventually has 1 ' running' broker.log
}

stop_broker() {
    kill "$broker"
    wait "$broker"
}

# Waits until the broker has taken a subscription to this filter.
subscribed() {
    eventually has 1 " $1" broker.log
}

# Keeps every message on the broker in ./heard, as "topic payload".
overhear() {
    start mosquitto_sub "${at[@]}" "$@" -v -t '#' >heard
    subscribed '#'
}

# say TOPIC PAYLOAD [OPTION]...
say() {
    mosquitto_pub "${at[@]}" -q 1 -t "$1" -m "$2" "${@:3}"
}

# Waits for a message on the topic, and prints it.
retained() {
    mosquitto_sub "${at[@]}" -t "$1" -C 1 -W 30
}

# An example of a page: the literal block that holds this text.
example() {
    awk -v text="$2" '/^\.Ed/ && index(block, text) { printf "%s", block }
        { block = block $0 "\n" } /^\.(Bd|Ed)/ { block = "" }' "$ROOT/man/$1.1" |
        sed 's/\\&//g; s/\\e/\\/g' | grep .
}

# A small simulated site for a whole file: $site/model, and $site/walk of packets.
train_site() {
    export site=$BATS_FILE_TMPDIR
    rssi-sim --points 20 --series 1 --readings 6 -o "$site/survey"
    regression --epochs 20 --validate 0 -o "$site/model" "$site/survey"
    rssi-sim --walk 40 --packets -o "$site/walk"
}

# The records of the stream on stdin, but for its head, as JSON lines.
body() {
    unpack | tail -n +2
}
