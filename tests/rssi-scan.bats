#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets job; jq has its own variables
load common
load live

SCANS='map(select(.type == "scan"))'

# Packs what a jq program yields. p(T; ANCHOR; RSSI) is a packet.
records() {
    jq -nc 'def p($t; $anchor; $rssi): {type: "packet", $t, $anchor, $rssi};
        def tick($t): {type: "tick", $t}; '"$1" | pack
}

# gives FILTER EXPECTED: for the scans on stdin, map(FILTER) is as expected.
gives() {
    unpack | jq --slurp -c "$SCANS | map($1)" | tee /dev/stderr | jq -e ". == $2" >/dev/null
}

@test "rssi-scan: averages each anchor over a window, for each device and power" {
    records 'p(10.1; "a"; -50), p(10.2; "a"; -70) + {device: "other"}, p(10.3; "b"; -80),
        p(10.4; "a"; -40) + {power: 4}, p(11.5; "a"; -53), p(11.6; "b"; null), p(12; "a"; -60)' |
        rssi-scan --window 2 --hold 0 >out
    conforms <out
    holds "$SCANS"' | map([.t, .device, .power, .rssi]) | sort == [[10.2, "other", null, {a: -70}],
        [10.4, null, 4, {a: -40}], [11.6, null, null, {a: -51.5, b: -80}], [12, null, null, {a: -60}]]' <out
}

@test "rssi-scan: a MAC address is one anchor in any spelling" {
    records 'p(0; "AA:BB:CC:00:11:22"; -50), p(0.5; "aabbcc001122"; -60)' | rssi-scan |
        gives .rssi '[{aabbcc001122: -55}]'
}

@test "rssi-scan: polls make a scan of each round, however slow, and a lost poll stays lost" {
    records 'p(0; "a"; -50), p(3; "b"; -60), p(6; "a"; -51), p(9; "b"; null),
        p(9.1; "a"; -52), p(9.2; "b"; -62) | .power = 2' >polls
    for option in --by=auto --by=round; do
        rssi-scan "$option" polls | gives .rssi '[{a: -50, b: -60}, {a: -51, b: null}, {a: -52, b: -62}]'
    done
}

@test "rssi-scan: without times, a scan ends when an anchor comes again" {
    records 'p(0; "a", "b", "a", "c"; -50) | del(.t)' | rssi-scan |
        gives '.rssi | keys' '[["a", "b"], ["a", "c"]]'
}

@test "rssi-scan: a slow anchor is held, and a stale one expires" {
    records 'range(40) as $t | (select($t % 5 == 0 and $t <= 20) | p($t; "slow"; -70)), p($t; "fast"; -50)' >in
    rssi-scan in | gives 'select(.rssi.slow and .t >= 5).t' '[range(5; 31)]'
    rssi-scan --hold 2 in | gives 'select(.rssi.slow).t' '[0, 1, 5, 6, 10, 11, 15, 16, 20, 21]'
}

@test "rssi-scan: no scan mixes two places, and no reading is held across them" {
    records 'p(0.1; "a"; -50) + {zone: "hall"}, p(0.2; "b"; -60) + {zone: "attic"},
        (p(0.3; "a"; -51), p(0.4; "b"; -61)) + {x: 0, y: 0}, p(0.5; "c"; -70) + {x: 5, y: 0}' |
        rssi-scan --hold 60 | gives '[.zone, .x, (.rssi | keys)]' \
        '[["hall", null, ["a"]], ["attic", null, ["b"]], [null, 0, ["a", "b"]], [null, 5, ["c"]]]'
}

@test "rssi-scan: a walk's scan has the mean position, and keeps fields it does not know" {
    records 'range(4) | p(. / 4; "a"; -50) + {x: (4864745 + . / 4), y: 1, mood: "calm"}' | rssi-scan |
        gives '[.x, .y, .mood]' '[[4864745.375, 1, "calm"]]'
}

@test "rssi-scan: scans and other records pass through untouched" {
    records '{type: "scan", t: 1, rssi: {a: -50}, extra: [1]}, tick(2), {type: "note"}' >in
    rssi-scan in | body | head -n -1 | cmp - <(unpack <in)
}

@test "rssi-scan: a tick closes the window while the input stays open" {
    mkfifo pipe
    start bash -c 'exec rssi-scan <pipe >out'
    exec 7>pipe
    records 'p(5.5; "a"; -50), tick(5.9)' >&7
    eventually has 1 tick out
    gives .t '[]' <out
    records 'tick(6)' >&7
    eventually has 2 tick out
    gives .t '[5.5]' <out
}

@test "rssi-scan: disorder is refused, and --sort puts it right" {
    packets='[range(30) as $t | p($t; "a", "b"; -50 - $t)]'
    records "$packets | .[]" | rssi-scan | body >wanted
    for order in 'sort_by(.anchor)' 'sort_by(.t * 7 % 30)'; do
        records "$packets | $order | .[]" >in
        refuses 1 'out of time order.*--sort' rssi-scan in
        rssi-scan --sort in | body | cmp - wanted
    done
}

@test "rssi-scan: --sort keeps joined recordings apart, and a capture's order" {
    records 'p(range(5); "a"; -50), p(range(5); "a"; -60)' | rssi-scan --sort |
        gives .rssi.a '[(range(5) | -50), (range(5) | -60)]'
    records 'tick(0), p(0.5; "a"; -50), p(1.1; "a"; -60), p(0.9; "a"; -70), tick(2)' >in
    rssi-scan --sort in | body | cmp - <(rssi-scan in | body)
}

@test "rssi-scan: --from takes the window that the head saved" {
    records 'p(range(6); "a"; -50)' >in
    rssi-scan --window 3 in | rssi-scan -o saved
    holds '.[0].steps[-1].fitted == {by: "window", window: 3}' <saved
    rssi-sim --points 6 --series 1 --readings 4 --packets | regression --window 3 --epochs 1 --validate 0 -o model
    rssi-scan --from model in | gives .t '[2, 5]'
}

@test "rssi-scan: memory stays bounded under random addresses" {
    not_sanitized 'the sanitizers reserve more memory than the limit'
    # Each would take over 200 MB if nothing were forgotten.
    for pace in 0 0.01; do
        "$PYTHON" -c 'import sys, msgpack
shape = msgpack.packb({"type": "packet", "anchor": "a", "rssi": -50, "device": "#" * 400, "t": 0.5})[:-9]
for i in range(250000):
    sys.stdout.buffer.write(shape.replace(b"#" * 400, b"%0400d" % i) + msgpack.packb(i * float(sys.argv[1])))' "$pace" |
            (ulimit -d 110000 && rssi-scan) | tail -c 600 | grep -aq 249999
    done
}

@test "rssi-scan: --silence names an anchor that dies, but none when the device leaves" {
    records 'range(100) as $t | p($t; "alive"; -50), p($t; "dying"; if $t < 20 then -60 else null end),
        (select($t == 5) | p($t; "passing"; -90))' | rssi-scan --silence 30 2>err >out
    [[ $(<err) == 'rssi-scan: anchor dying has not been heard for 30 s'* && $(wc -l <err) == 1 ]]
    records 'p(range(20), range(500; 520); "a", "b"; -50)' | rssi-scan --silence 30 2>err >out
    [[ ! -s err ]]
}

@test "rssi-scan: --record keeps the input, replaces no file, and continues one on request" {
    records 'p(0; "a"; -50), tick(1)' >in
    rssi-scan --record kept in >out
    conforms <kept
    body <kept | head -n -1 | cmp - <(unpack <in)
    refuses 1 'never replaces' rssi-scan --record kept in
    rssi-scan --record kept --append in | gives .t '[0]'
    holds 'map(select(.anchor)) | length == 2' <kept
}

@test "rssi-scan: the recording of a cut input is cut too, and has all that came" {
    rssi-sim --walk 3 --packets | head -c -3 >in
    refuses 1 torn rssi-scan --record kept in
    refuses 1 salvage rssi-scan kept
    rssi-select --salvage kept | body | cmp - <(rssi-select --salvage in | body)
}

@test "rssi-scan: bad usage gets one line" {
    refuses 2 'no meaning' rssi-scan --by round --window 1
    refuses 2 'window' rssi-scan --window 0
    refuses 2 'needs the name' rssi-scan --append
}
