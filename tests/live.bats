#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets site, job and at; jq has its own variables
load common
load live

FIXES='map(select(.type == "fix"))'

setup_file() {
    train_site
    BEACONS=$(unpack <"$site/survey" |
        jq -sc 'map(.rssi // empty)[0] | {anchors: to_entries | map({mac: .key, rssi: .value})}')
    export BEACONS
}

# The simulated site's anchors, as the emulator's.
name_anchors() {
    local number=0 name
    named=()
    for name in $(rssi-info --list anchor "$site/survey" | cut -f 2); do
        named+=(--anchor "$name=0013A200417E7D1$((++number))")
    done
}

# Runs a shell command around `poll`, which captures from the emulator, until fixes are in ./out.
start_polled() {
    name_anchors
    start_radio --anchors 6 --delay 0.002 --powers 3
    printf '#!/bin/sh\nexec xbee-capture radio --powers 4 %s\n' "${named[*]}" >poll
    chmod +x poll
    rm -f out kept
    start bash -o pipefail -c "$1" 2>err
    eventually has 5 status out
}

is_restored() {
    eventually radio_saw 'last.powers | all(. == 3)'
}

@test "live: Ctrl-C ends every stream whole, and a replay gives the same fixes" {
    for command in 'live --track --record kept "$site/model" -- ./poll >out' \
        './poll | live --track --record kept "$site/model" >out'; do
        start_polled "$command"
        kill -INT -- "-$job"
        await "$job"
        [[ ! -s err ]]
        conforms <kept
        replay --track "$site/model" kept | body | cmp - <(body <out)
        is_restored
    done
}

@test "live: SIGTERM and SIGHUP, to it or to its group, leave the recording whole" {
    for signal in 'TERM ' 'TERM -' 'HUP -'; do
        start_polled 'exec live --record kept "$site/model" -- ./poll >out'
        kill -s "${signal% *}" -- "${signal#* }$job"
        await "$job"
        conforms <kept
        rssi-info out
        is_restored
    done
}

@test "live: the recording is whole when the reader of the fixes dies first" {
    start_polled 'live --record kept "$site/model" -- ./poll | (echo $BASHPID >reader && exec cat >out)'
    kill "$(<reader)"
    await "$job" || is_gone "$job"
    conforms <kept
    is_restored
}

@test "live: after kill -9 the command that the error names recovers all that was answered" {
    start_polled 'exec live --record kept "$site/model" -- ./poll >out'
    kill -KILL -- "-$job"
    is_restored
    refuses 1 'rssi-select --salvage' replay "$site/model" kept
    answered=$(rssi-select --salvage out | unpack | grep -c '"fix"')
    rssi-select --salvage kept | replay "$site/model" | holds "$FIXES | length >= $answered - 1"
}

@test "live: kill -9 of the script alone ends the capture, and so every stream" {
    start_polled 'exec live --record kept "$site/model" -- ./poll >out'
    kill -KILL "$job"
    is_restored
    eventually rssi-info kept
    eventually rssi-info out
}

@test "live: a dead anchor is reported once, and the fixes go on" {
    name_anchors
    start_radio --anchors 6 --die 30
    live "$site/model" -- xbee-capture radio "${named[@]}" --powers 4 --series 5 >out 2>err
    holds "$FIXES | length == 60 and all(.x)" <out
    [[ $(grep -c 'does not answer' err) == 1 ]]
}

@test "live: names an anchor of the model that it never hears" {
    anchor=$(rssi-info --list anchor "$site/survey" | cut -f 2 | sed -n 1p)
    rssi-select --drop-anchor "$anchor" "$site/walk" | live --silence 20 "$site/model" 2>err | conforms
    [[ $(<err) == "rssi-scan: anchor $anchor has not been heard"* && $(wc -l <err) == 1 ]]
}

@test "live: a second Ctrl-C ends a capture that will not stop" {
    cat >stubborn <<'END'
#!/usr/bin/env bash
trap 'trap exit INT; touch asked' INT
cat "$site/walk"
while true; do sleep 0.05 || true; done
END
    chmod +x stubborn
    start live "$site/model" -- ./stubborn >out
    eventually has 1 status out
    kill -INT -- "-$job"
    eventually test -e asked
    kill -INT -- "-$job"
    await "$job"
    conforms <out
}

@test "live: bad messages and a restart of the broker do not stop it" {
    start_broker
    start live --track --record kept "$site/model" -- mqtt-capture "${at[@]}" --topic 'site/#' >out 2>err
    pipeline=$job
    subscribed 'site/#'
    anchors=${BEACONS:1:-1}
    printf '%s\n' '{"anchors":' '{"anchors":[1]}' '{"anchors":[]}' '{"type":"end"}' $'{"id":"\xff","rssi":-1}' \
        '{"id":"tag","rssi":"loud"}' '{"id":"tag","rssi":-1e999}' '{"d":"x","t":1e300,"s":{"wifi":{"a":-1}}}' \
        "{$anchors,\"params\":{\"x\":1e308,\"y\":nan}}" "{$anchors,\"params\":{\"x\":1}}" \
        "{$anchors,\"params\":{\"power\":99,\"floor\":1e30}}" "{$anchors,\"params\":{\"power\":99,\"series\":-1}}" \
        "{$anchors,\"features\":[1]}" "$(printf '[%.0s' {1..100})" |
        mosquitto_pub "${at[@]}" -q 1 -l -t site/odd
    say site/before "$BEACONS"
    eventually has 1 site/before out
    stop_broker
    start_broker
    subscribed 'site/#'
    say site/after "$BEACONS"
    eventually has 1 site/after out
    kill -INT -- "-$pipeline"
    await "$pipeline"
    conforms <out
    grep 'skipped a message' err
    grep 'lost the connection' err
    (($(wc -l <err) <= 8))
}

@test "live: --device keeps others out of the fixes and the recording" {
    for device in tag stranger; do
        rssi-select --set "device=$device" "$site/walk"
    done | live --device tag --record kept "$site/model" | holds "$FIXES"' | map(.device) | unique == ["tag"]'
    rssi-info --list device kept | cut -f 2 | cmp - <(echo tag)
}

@test "live: a failure is one line, ends the capture and replaces no recording" {
    start_radio
    echo precious >kept
    run -1 live --record kept "$site/model" -- xbee-capture radio --anchor 0013A200417E7D11
    [[ $output == *'never replaces'* && $(<kept) == precious ]]
    refuses 1 'not there; plug' live "$site/model" -- xbee-capture absent
    refuses 1 'absent' live absent -- xbee-capture radio
    refuses 2 'not found' live "$site/model" -- no-such-capture
    refuses 2 'no topic filter' live "$site/model" -- mqtt-capture --host ./absent --topic '#/a'
}

# The examples name no port, so they get the path of a socket as the host.
start_socket_broker() {
    socket=$PWD/socket
    start_broker "listener 0 $socket"
    overhear
}

@test "live: the manual's service answers, and stops cleanly" {
    start_socket_broker
    mkdir bin
    printf '#!/bin/sh\nexec "$@"\n' >bin/rssikit
    chmod +x bin/rssikit
    example live '[Service]' >rssikit.service
    command=$(sed -z 's/\\\n/ /g' rssikit.service | sed -n 's/^ExecStart=//p')
    BROKER=$socket DEVICE=tag7 MODEL=$site/model PATH=$PWD/bin:$PATH start bash -c "exec $command" 2>err
    subscribed 'espresense/devices/+/+'
    jq -r '.anchors[] | "\(.mac) \(.rssi)"' <<<"$BEACONS" | while read -r anchor rssi; do
        say "espresense/devices/tag7/$anchor" "{\"id\":\"tag7\",\"rssi\":$rssi}"
    done
    eventually has 1 rssikit/tag7/fix heard
    kill -s "$(sed -n 's/^KillSignal=//p' rssikit.service)" -- "-$job"
    await "$job"
    [[ $(retained rssikit/status) == offline && ! -s err ]]
}

@test "live: systemd accepts the manual's service" {
    command -v systemd-analyze || skip 'needs systemd'
    example live '[Service]' >rssikit.service
    run -0 systemd-analyze verify ./rssikit.service
    [[ $output != *rssikit.service* ]]
}

@test "live: the manual's pipelines split the devices, and answer each once" {
    start_socket_broker
    cp "$site/model" site.model
    broker=$socket start bash -c "$(example live 'for group')"
    subscribed 'site/0/+' && subscribed 'site/1/+'
    for number in {1..6}; do
        say "site/$((number % 2))/tag$number" "$BEACONS"
    done
    eventually has 6 /fix heard
    [[ $(grep -o '^rssikit/[^/]*' heard | sort | paste -sd ' ') == "$(echo rssikit/tag{1..6})" ]]
}

@test "live: the manual's use of GNU parallel trains each site, and then only the one that failed" {
    mkdir sites bin
    printf '#!/bin/sh\nexec "$ROOT/pipelines/regression" --epochs 2 --validate 0 "$@"\n' >bin/regression
    chmod +x bin/regression
    PATH=$PWD/bin:$PATH
    rssi-sim --points 6 --series 1 --readings 2 -o 'sites/a b.rssi'
    head -c 100 'sites/a b.rssi' >sites/c.rssi
    HOME=$PWD run ! bash -c "$(example live parallel)"
    mv 'sites/a b.model' first.model
    cp 'sites/a b.rssi' sites/c.rssi
    HOME=$PWD bash -c "$(example live parallel)"
    cmp first.model sites/c.model
    [[ ! -e 'sites/a b.model' ]]
}
