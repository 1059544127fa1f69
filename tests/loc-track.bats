#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq has its own variables
load common

setup_file() {
    export given=$BATS_FILE_TMPDIR
    cd "$given" || return
    rssi-sim --readings 4 | regression --epochs 8 -o model 2>/dev/null
    rssi-sim --seed 3 --walk 400 | locate --belief model -o walk
}

# fixes COUNT FIELDS: one fix a second, with the fields that a jq object makes of its number.
fixes() {
    jq -nc "range($1) | {type: \"fix\", t: ., status: \"ok\"} + $2" | pack
}

figure() {
    loc-eval --json | jq "$1"
}

@test "loc-track: beats single fixes on a walk, and smoothing beats that" {
    local single tracked
    single=$(figure .all.mean <"$given/walk")
    loc-track "$given/walk" | tee out | scores ".all.mean < 0.95 * $single and .radius.coverage > 0.8"
    conforms out
    tracked=$(figure .all.mean <out)
    loc-track --smooth "$given/walk" | scores ".all.mean < $tracked"
    scores ".walk.false_changes < $(figure .walk.false_changes <"$given/walk") / 2" <out
}

@test "loc-track: one fix for each, which no later fix changes" {
    loc-track "$given/walk" | rssi-export >whole
    cmp <(jq -c '[.t, .truth]' whole) <(rssi-export "$given/walk" | jq -c '[.t, .truth]')
    rssi-select --until +100 "$given/walk" | loc-track | rssi-export >start
    head -n "$(wc -l <start)" whole | cmp - start
}

@test "loc-track: devices do not disturb each other" {
    fixes 40 '{device: "a", x: (. % 3), y: 0, radius: 2}' | loc-track | rssi-export >alone
    fixes 40 '({device: "a", x: (. % 3), y: 0, radius: 2}, {device: "b", x: 90, y: 9, radius: 2})' |
        loc-track | rssi-export | grep '"a"' | cmp - alone
}

@test "loc-track: a wild fix is resisted, but a real move is followed" {
    fixes 40 '{x: (if . == 10 or . >= 20 then 15 else 0 end), y: 0, radius: 2}' | loc-track |
        holds '.[1:-1] | (.[10].x | fabs) < 3 and (.[39].x - 15 | fabs) < 1'
}

@test "loc-track: a step counts for more after a long time, or with a small radius" {
    step() {
        fixes 21 "{x: 0, y: 0, radius: 3} + if . == 20 then {x: 1.5} + $1 else {} end" | loc-track |
            unpack | jq -s '.[-2].x'
    }
    jq -ne "$(step '{}') + 0.25 < ([$(step '{t: 50}'), $(step '{radius: 0.5}')] | min)"
}

@test "loc-track: pixels are tracked as their metres are" {
    fixes 30 '{x: (. / 2 + . % 2), y: 0, radius: 2}' | loc-track | unpack >metres
    fixes 30 '{x: (25 * . + . % 2 * 50), y: 0, radius: 100}' | rssi-export |
        rssi-import --metres-per-unit 0.02 | loc-track |
        holds '[.[1:-1], $m[1:-1]] | transpose | all(.[0].x / 50 - .[1].x | fabs < 1e-3)' --slurpfile m metres
}

@test "loc-track: a room or floor that flickers is held, and one that lasts is taken" {
    local label
    for label in 'zone: (if $other then "b" else "a" end)' 'floor: (if $other then 2 else 1 end)'; do
        fixes 30 "((. == 8 or . >= 20) as \$other | {$label, confidence: 0.7})" | loc-track |
            holds '.[1:-1] | map(.zone // .floor) | (.[:20] | unique) == .[:1] and .[23] != .[0]'
    done
}

@test "loc-track: silence makes a device away once, on the stream's clock" {
    pack >in <<'END'
{"type":"fix","t":0,"device":"a","status":"ok","x":0,"y":0}
{"type":"fix","t":5,"device":"a","status":"no-signal"}
{"type":"tick","t":9}
{"type":"tick","t":11}
{"type":"tick","t":30}
{"type":"fix","t":31,"device":"a","status":"ok","x":50,"y":0,"radius":1}
END
    loc-track --away 10 in | holds '.[1:-1] | map([.status, .t]) ==
        [["ok",0],["no-signal",5],[null,9],["away",10],[null,11],[null,30],["ok",31]] and .[-1].x > 49'
}

@test "loc-track: one strange scan is not unknown, but a run of them is" {
    fixes 20 '{x: 0, y: 0, status: (if . == 5 or . >= 12 then "unknown" else "ok" end)}' | loc-track |
        holds '.[1:-1] | map(.status) | (.[:12] | unique) == ["ok"] and (.[15:] | unique) == ["unknown"]'
}

@test "loc-track: fixes without times need --interval, and scans are refused" {
    rssi-select --unset t "$given/walk" -o untimed
    refuses 1 'give --interval' loc-track untimed
    refuses 1 'give --interval' loc-track --smooth untimed
    cmp <(loc-track --interval 1 untimed | rssi-export | jq .x) <(loc-track "$given/walk" | rssi-export | jq .x)
    refuses 1 'this is a scan' loc-track <(rssi-sim)
}
