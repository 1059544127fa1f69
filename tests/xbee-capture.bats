#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets job; jq has its own variables
load common
load live

FIRST=0013A200417E7D11
LISTED=(--anchor "$FIRST,0013a200417e7d12" --anchor 0013A200417E7D13)
PACKETS='map(select(.type == "packet"))'
# What the emulator's geometry gives for a packet's anchor and power.
TRUE='(-50 - 4 * ((.anchor[-1:] | tonumber) - 1) - 3 * (4 - .power))'

bytes() {
    "$PYTHON" -c 'import sys; sys.stdout.buffer.write(bytes.fromhex(sys.argv[1]))' "$*"
}

is_restored() {
    eventually radio_saw "last | .powers == $1"
    radio_saw 'all(.command != "WR")'
}

@test "xbee-capture: discovers and polls in both API modes on each firmware, and restores" {
    for setup in '1 802.15.4' '2 802.15.4' '2 zigbee' '1 digimesh'; do
        start_radio --api "${setup% *}" --firmware "${setup#* }" --powers 4,3,1 --local-power 2
        xbee-capture radio --series 2 >out
        holds "$PACKETS"' | length == 2 * 3 * 12 * 3 and all(.rssi == '"$TRUE"')
            and (map([.series, .power, .anchor]) | group_by(.) | all(length == 12))
            and (map(.power) | unique) == [0, 2, 4] and all(.device == "0013A20040000001")' <out
        is_restored '[4, 3, 1] and .local_power == 2'
        radio_saw 'map(select(.command == "DB")) | all(.local_power == 4)'
        radio_saw '(map(.id) | unique) == [range(1; 256)]'
        kill "$job"
    done
    conforms <out
    rssi-scan out | holds 'map(.rssi // empty) | length == 72 and all(length == 3)'
}

@test "xbee-capture: names, powers, readings and a count are as asked" {
    start_radio
    xbee-capture radio --anchor "door=$FIRST" --device cart --powers 3,1 --readings 2 --count 5 |
        holds "$PACKETS"' | map([.device, .anchor, .series, .power, .rssi]) == [
            ["cart", "door", 1, 3, -53], ["cart", "door", 1, 3, -53], ["cart", "door", 1, 1, -59],
            ["cart", "door", 1, 1, -59], ["cart", "door", 2, 3, -53]]'
}

@test "xbee-capture: dead, mute and refusing anchors give lost polls and one report each" {
    start_radio --anchors 4 --dead 0 --mute 1 --refusing 2
    xbee-capture radio "${LISTED[@]}" --anchor 0013A200417E7D14 --timeout 0.2 --powers 2 \
        --readings 8 --series 1 >out 2>err
    holds "$PACKETS"' | length == 32 and all(.rssi == (if .anchor[-1:] == "4" then -68 else null end))' <out
    [[ $(grep -c 'does not answer' err) == 3 && $(grep -c 'refused a poll' err) == 1 ]]
    is_restored '[4, 4, 4, 4]'
}

@test "xbee-capture: an anchor too faint at PL0 is still turned up again" {
    start_radio --faint 1 --powers 3
    xbee-capture radio "${LISTED[@]}" --powers 4,0 --series 2 >out 2>err
    holds "$PACKETS"' | all(.rssi == (if .anchor[-1:] == "2" and .power == 0 then null else '"$TRUE"' end))' <out
    is_restored '[3, 3, 3]'
    [[ ! -s err ]]
}

@test "xbee-capture: stray frames, noise and restarts never give a wrong or lost reading" {
    for api in 1 2; do
        start_radio --api "$api" --stray 7 --noise 41 --restart 11 --corrupt 197
        xbee-capture radio "${LISTED[@]}" --series 1 --readings 8 >out
        holds "$PACKETS"' | length == 72 and all(.rssi == '"$TRUE"')' <out
        is_restored '[4, 4, 4]'
        kill "$job"
    done
}

@test "xbee-capture: a late reply is a lost poll, and is never taken for the next anchor's" {
    start_radio --late 10
    xbee-capture radio "${LISTED[@]}" --series 1 --readings 6 --timeout 0.2 >out
    holds "$PACKETS"' | length == 54 and any(.rssi == null) and all(.rssi == null or .rssi == '"$TRUE"')' <out
}

@test "xbee-capture: signals end the recording whole and restore the anchors" {
    for signal in INT TERM HUP; do
        start_radio --delay 0.005 --powers 4,3
        start xbee-capture radio "${LISTED[@]}" --powers 0 -o "$signal.rssi"
        eventually has 6 packet "$signal.rssi"
        kill "-$signal" "$job"
        await "$job"
        conforms <"$signal.rssi"
        is_restored '[4, 3, 4]'
    done
    refuses 1 'never replaces' xbee-capture radio "${LISTED[@]}" -o INT.rssi
}

@test "xbee-capture: a closed pipe or a full disk restores the anchors too" {
    start_radio --delay 0.002
    run ! bash -o pipefail -c 'xbee-capture radio --powers 0 | head -c 2000 >/dev/null'
    radio_saw 'any(.powers == [0, 0, 0])'
    is_restored '[4, 4, 4]'
    run -1 bash -c 'ulimit -f 2; xbee-capture radio --powers 1 -o full'
    radio_saw 'any(.powers == [1, 1, 1])'
    is_restored '[4, 4, 4]'
}

@test "xbee-capture: an anchor that dies is reported and named at the end" {
    start_radio --die 10
    xbee-capture radio "${LISTED[@]}" --series 1 2>err | conforms
    grep "anchor $FIRST does not answer" err
    grep "power of $FIRST is restored" err
    is_restored '[0, 4, 4]'
}

@test "xbee-capture: after kill -9 the named command recovers the recording" {
    start_radio --delay 0.002
    start xbee-capture radio "${LISTED[@]}" -o cut.rssi
    eventually has 50 packet cut.rssi
    kill -KILL "$job"
    refuses 1 'rssi-select --salvage' rssi-scan cut.rssi
    polls=$(grep -c '"DB"' radio.log)
    rssi-select --salvage cut.rssi | holds "$PACKETS | length >= $polls - 1"
}

@test "xbee-capture: names transparent mode and a wrong baud rate, and leaves no file" {
    start_radio --api 0
    refuses 1 'transparent mode; set AP' xbee-capture radio -o out
    start_radio --baud 115200
    refuses 1 'wrong baud rate.*use --baud 115200' xbee-capture radio -o out
    [[ ! -e out ]]
    xbee-capture radio --baud 115200 --count 1 | conforms
}

@test "xbee-capture: names a missing, busy or unplugged adapter, and a module gone silent" {
    refuses 1 'not there; plug the adapter in' xbee-capture radio
    start_radio --unplug 20
    refuses 1 'in use' flock radio xbee-capture radio
    run -1 xbee-capture radio "${LISTED[@]}" -o out
    [[ $output == *'could not confirm'*'adapter is unplugged'* ]]
    rssi-select --salvage out | holds "$PACKETS | length > 10"
    start_radio --hang 1
    refuses 1 'stopped answering' xbee-capture radio "${LISTED[@]}"
    start_radio --anchors 0
    refuses 1 'no anchor answered discovery' xbee-capture radio
}

@test "xbee-capture: names a lack of permission" {
    touch locked
    chmod 000 locked
    unprivileged=()
    ((EUID != 0)) || unprivileged=(setpriv --bounding-set '-dac_override,-dac_read_search')
    "${unprivileged[@]}" true || skip 'cannot give up the rights of root'
    refuses 1 'no permission.*dialout' "${unprivileged[@]}" xbee-capture locked
}

@test "xbee-capture: warns of relays and of channel 26" {
    start_radio --firmware zigbee --channel 26
    xbee-capture radio "${LISTED[@]}" --count 1 2>err >out
    grep 'Zigbee firmware.*may relay' err
    grep 'channel 26' err
}

@test "xbee-capture: --listen on a port only asks for the mode, and ticks" {
    start_radio --api 2 --beacon 0.1 --anchors 2
    xbee-capture --listen radio --duration 1.5 >out
    conforms <out
    holds "$PACKETS"' | (map([.anchor, .rssi]) | unique) ==
        [["0013A200417E7D11", -50], ["0013A200417E7D12", -54]] and all(.t > 1e9)' <out
    holds 'any(.type == "tick")' <out
    radio_saw 'all(.command == "AP")'
}

@test "xbee-capture: --listen decodes a file, through junk and a torn end" {
    bytes 00 7E 00 40 7E 00 06 81 12 34 2D 00 41 CA 7E 7E \
        7E 00 0B 80 00 13 A2 00 40 00 00 07 50 00 33 7E 00 06 81 12 >plain
    bytes 7D 7E 00 06 81 12 34 2D 00 41 CA 7E 00 0B 80 00 7D \
        7E 00 0B 80 00 7D 33 A2 00 40 00 00 07 50 00 33 >escaped
    for input in '--api 1 plain' plain '--api 2 escaped' escaped -; do
        # shellcheck disable=SC2086
        xbee-capture --listen $input <escaped 2>err |
            holds "$PACKETS"' | map([.anchor, .rssi, .t]) == [["1234", -45, null], ["0013A20040000007", -80, null]]'
        grep 'skipped .* bytes' err
    done
    echo 'hello' >text
    refuses 1 'no API frame' xbee-capture --listen text
}

@test "xbee-capture: --listen finds just the signals among the reference frames" {
    frames=$ROOT/../shared/xbee-frames.tsv
    [[ -f $frames ]] || skip 'needs ../shared/xbee-frames.tsv'
    for api in 1 2; do
        bytes "$(awk -F '\t' -v api="$api" '$2 == api { print $3 }' "$frames")" >"frames$api"
        xbee-capture --listen --api "$api" "frames$api" 2>"err$api"
    done | holds "$PACKETS"' | map([.anchor[-4:], .rssi]) ==
        [["B201", -60], ["0002", -91], ["B202", -65], ["0003", -55], ["B201", -40]]'
    grep 'skipped 10 bytes' err1 # the one frame with a bad checksum
    [[ ! -s err2 ]]
}

@test "xbee-capture: Digi's library agrees with the emulator, our requests and our decoding" {
    "${REFERENCE_PYTHON:-false}" -c 'import digi.xbee' || skip 'needs digi-xbee in $REFERENCE_PYTHON'
    digi() { "$REFERENCE_PYTHON" "$ROOT/tests/tools/xbee_digi.py" "$@"; }
    for setup in '1 802.15.4' '2 802.15.4' '2 zigbee' '1 digimesh'; do
        start_radio --api "${setup% *}" --firmware "${setup#* }" --dead 2
        digi drive "${setup% *}" radio "${setup#* }"
        kill "$job"
    done
    for api in 1 2; do
        start_radio --api "$api"
        xbee-capture radio --series 2 >out
        digi check "$api" radio.log
        digi write "$api" frames >wanted
        xbee-capture --listen frames | unpack | jq -c 'select(.anchor) | [.anchor, .rssi]' | cmp - wanted
    done
}

@test "xbee-capture: bad usage gets one line" {
    refuses 2 'missing operand' xbee-capture
    refuses 2 '16 hex digits' xbee-capture radio --anchor 0013A200
    refuses 2 "not one module's address" xbee-capture radio --anchor 000000000000FFFF
    refuses 2 'repeats' xbee-capture radio --anchor "$FIRST,a=$FIRST"
    refuses 2 'distinct levels' xbee-capture radio --powers 0,5
    refuses 2 'distinct levels' xbee-capture radio --powers 2,
    refuses 2 'no meaning' xbee-capture radio --listen --series 1
    touch file
    refuses 1 'not a serial port.*--listen' xbee-capture file
}
