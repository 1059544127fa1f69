#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets job and at; jq has its own variables
load common
load live

# fix DEVICE T STATUS [MORE PAIRS]
fix() {
    jq -nc --arg device "$1" "{type: \"fix\", \$device, t: $2, status: \"$3\", ${4-}}"
}

payloads() {
    sed -n "s|^$1 ||p" heard
}

# Starts mqtt-publish on a pipe that descriptor 7 feeds.
publish_live() {
    mkfifo pipe
    start bash -c 'exec mqtt-publish "$@" <pipe' - "${at[@]}" "$@" 2>err
    publisher=$job
    exec 7>pipe
}

@test "mqtt-publish: each fix is JSON on its device's topic, without the truth" {
    start_broker
    overhear
    {
        fix tag 1767258000.25 ok 'x: 4864745.125, y: -2, floor: 1, zone: "hall", radius: 1.5, confidence: 0.75, truth: {x: 1, y: 1}'
        fix tag 1767258001 no-signal
        echo '{"type":"fix","status":"unknown","x":1,"y":2}'
    } | pack | mqtt-publish "${at[@]}" --prefix site/a -o - | conforms
    eventually has 3 status heard
    payloads site/a/tag/fix | jq -se 'map(del(.type)) == [{status: "ok", t: 1767258000.25, device: "tag", x: 4864745.125,
        y: -2, floor: 1, zone: "hall", radius: 1.5, confidence: 0.75}, {status: "no-signal", t: 1767258001, device: "tag"}]'
    payloads site/a/unnamed/fix | jq -e '. == {type: "fix", status: "unknown", x: 1, y: 2}'
    [[ $(wc -l <heard) == 3 ]]
}

@test "mqtt-publish: a name adds no level or wildcard, and no two names share a topic" {
    start_broker
    overhear
    long=$(printf 'x%.0s' {1..300})
    names=(a/b a%2Fb a_2Fb + '#' '$SYS' ../status $'new\nline "quoted"' café unnamed '' "${long}1" "${long}2")
    for name in "${names[@]}"; do
        fix "$name" 1 ok 'zone: "hall"'
    done | pack | mqtt-publish "${at[@]}" --home-assistant "${names[@]/#/--device=}"
    eventually has 1 offline heard
    [[ $(grep -Eo '^rssikit/[A-Za-z0-9%_.:-]{1,130}/fix ' heard | sort -u | wc -l) == "${#names[@]}" ]]
    [[ $(grep -Eo '^homeassistant/sensor/[A-Za-z0-9_-]+/config ' heard | sort -u | wc -l) == "${#names[@]}" ]]
    payloads 'rssikit/[^/]*/fix' | jq -se 'map(.device) == $ARGS.positional' --args "${names[@]}"
}

@test "mqtt-publish: Home Assistant learns of the named devices only, and of each change of room" {
    start_broker
    overhear
    {
        fix tag7 1 ok 'zone: "hall"' && fix stranger 1 ok 'zone: "hall"' && fix tag7 2 ok 'zone: "hall"'
        fix tag7 3 unknown 'zone: "attic"' && fix tag7 4 ok 'x: 1, y: 2' && fix tag7 5 no-signal
        fix tag7 6 away && fix tag7 7 no-signal && fix tag7 8 ok 'zone: "back kitchen"'
    } | pack | mqtt-publish "${at[@]}" --home-assistant --device tag7
    eventually has 1 offline heard
    [[ $(payloads rssikit/tag7/room | paste -sd,) == 'unknown,hall,unknown,home,unknown,not_home,back kitchen' ]]
    [[ $(payloads rssikit/status | paste -sd,) == online,offline ]]
    run -1 grep stranger heard
    retained homeassistant/sensor/rssikit_tag7_room/config | jq -e '. == {name: "Room",
        unique_id: "rssikit_tag7_room", state_topic: "rssikit/tag7/room", availability_topic: "rssikit/status",
        json_attributes_topic: "rssikit/tag7/attributes", device: {identifiers: "rssikit_tag7", name: "tag7"}}'
    retained rssikit/tag7/attributes | jq -e '.t == 8'
}

@test "mqtt-publish: --device knows a MAC address in any spelling" {
    start_broker
    fix C2:11:22:33:44:55 1 ok 'zone: "hall"' | pack |
        mqtt-publish "${at[@]}" --home-assistant --device c21122334455 --device C2-11-22-33-44-55
    [[ $(retained rssikit/c21122334455/room) == hall ]]
}

@test "mqtt-publish: a silent device's room does not stick" {
    start_broker
    for limit in 119:hall 120:not_home; do
        { fix tag 0 ok 'zone: "hall"' && echo "{\"type\":\"tick\",\"t\":${limit%:*}}"; } | pack |
            mqtt-publish "${at[@]}" --home-assistant --device tag
        [[ $(retained rssikit/tag/room) == "${limit#*:}" ]]
    done
}

@test "mqtt-publish: after a restart it announces the current room, and kill -9 shows as offline" {
    start_broker
    overhear
    publish_live --home-assistant --device tag -o copy
    fix tag 1 ok 'zone: "hall"' | pack >&7
    eventually has 1 'room hall' heard
    kill -KILL "${started[1]}"
    # The broker dies without having confirmed this room.
    kill -STOP "$broker"
    fix tag 2 ok 'zone: "cellar"' | pack >&7
    eventually has 1 cellar copy
    kill -KILL "$broker"
    eventually has 1 'lost the connection' err
    fix tag 3 ok 'zone: "attic"' | pack >&7
    eventually has 1 attic copy
    start_broker
    [[ $(retained rssikit/status) == online && $(retained rssikit/tag/room) == attic ]]
    retained homeassistant/sensor/rssikit_tag_room/config
    overhear
    kill -KILL "$publisher"
    eventually has 1 'rssikit/status offline' heard
}

@test "mqtt-publish: a long file arrives whole" {
    start_broker 'max_queued_messages 0'
    overhear
    seq -f '{"type":"fix","status":"away","t":%g}' 20000 | pack | mqtt-publish "${at[@]}"
    eventually has 20000 away heard
    payloads rssikit/unnamed/fix | jq -se 'map(.t) == [range(1; 20001)]'
}

@test "mqtt-publish: fails if fixes were refused, or the broker never came back" {
    echo 'topic readwrite other/#' >rights
    start_broker "acl_file $PWD/rights"
    fix tag 1 away | pack >one
    run -1 mqtt-publish "${at[@]}" one
    [[ $output == *'right to publish under rssikit'* ]]
    publish_live --prefix other --home-assistant --discovery-prefix other --device tag
    cat one >&7
    retained other/status
    stop_broker
    eventually has 1 'lost the connection' err
    cat one >&7
    exec 7>&-
    await "$publisher" || failed=$?
    [[ $failed == 1 ]]
    grep 'not published.*still out of reach' err
}

@test "mqtt-publish: bad input and usage get one line" {
    start_broker
    echo '{"type":"scan","rssi":{}}' | pack >scans
    refuses 1 'locate' mqtt-publish "${at[@]}" scans
    refuses 2 'needs a --device' mqtt-publish "${at[@]}" --home-assistant scans
    refuses 2 'no wildcard' mqtt-publish "${at[@]}" --prefix 'a/+' scans
}
