#!/usr/bin/env bats
load common
load live

setup_file() {
    export given=$BATS_FILE_TMPDIR
    cd "$given" || return
    rssi-sim --readings 4 -o survey
    rssi-sim --seed 2 --scattered 500 -o test
    regression --epochs 2 survey -o default.model
    regression --recipe classic --epochs 20 survey -o classic.model
    rssi-norm survey | knn-train -o knn.model
    rssi-norm survey | minmax | pca --components 4 | mlp-train --epochs 2 --validate 0 -o pca.model
}

@test "locate: one fix for each scan, in order, with its labels as the truth" {
    locate "$given/default.model" "$given/test" >fixes
    cmp <(rssi-export "$given/test" | jq -c '[.t, .device, .x, .y, .zone]') \
        <(rssi-export fixes | jq -c '[.t, .device, .truth.x, .truth.y, .truth.zone]')
    holds '.[1:-1] | length == 500 and all(.radius > 0 and .confidence > 0 and .zone)' <fixes
}

@test "locate: the labels play no part in the answer" {
    edited '{type, rssi}' <"$given/test" | locate "$given/default.model" >bare
    cmp <(rssi-export bare | jq -c .) \
        <(locate "$given/default.model" "$given/test" | rssi-export | jq -c 'del(.t, .device, .truth)')
}

@test "locate: a fix depends on neither its batch nor the number of threads" {
    local model
    # Each file ends a batch.
    "$PYTHON" - "$given/test" <<'END'
import msgpack, sys
head, *scans, end = map(msgpack.packb, msgpack.Unpacker(open(sys.argv[1], "rb")))
for number, size in enumerate([1] * 30 + [2, 3, 5, 7, 13, 47, 49, 500]):
    open(f"part{number:02}", "wb").write(b"".join([head, *scans[:size], end]))
    del scans[:size]
END
    for model in "$given"/*.model; do
        RSSIKIT_THREADS=1 locate --belief "$model" "$given/test" >whole
        RSSIKIT_THREADS=3 locate --belief "$model" "$given/test" | cmp - whole
        locate --belief "$model" part* | cmp - whole
    done
}

@test "locate: one scan on a pipe that stays open gets its fix" {
    scans '"rssi":{"A1":-50,"A2":-70}' >scan
    mkfifo in
    exec 5<>in
    # shellcheck disable=SC2016 # for the inner shell
    start bash -c 'dedup <in | rssi-norm --from "$0" | minmax --from "$0" | locate "$0" | rssi-export' \
        "$given/default.model" >fixes 5>&-
    cat scan >&5
    eventually has 1 '"fix"' fixes
    cat scan >&5
    eventually has 2 '"fix"' fixes
}

@test "locate: replays the model's steps, but not dedup and loc-avg" {
    [[ $(locate --print-steps "$given/classic.model" | xargs) == 'rssi-norm minmax' ]]
    [[ $(locate --print-steps "$given/pca.model" | xargs) == 'rssi-norm minmax pca' ]]
    scans '"x":0,"y":0,"rssi":{"A1":-50}' '"x":0,"y":0.1,"rssi":{"A1":-50}'{,} |
        locate "$given/classic.model" | holds 'map(select(.type == "fix")) | length == 3'
}

@test "locate: no known anchor gives no position, and says so" {
    local model
    edited '.rssi |= with_entries(.key += "elsewhere")' <"$given/test" >foreign
    scans '"rssi":{}' '"rssi":{"A1":null}' >silent
    for model in "$given"/*.model; do
        locate "$model" foreign silent 2>err | rssi-export |
            jq -es 'length == 502 and all(.status == "no-signal" and (.x // .zone // .radius) == null)'
        [[ $(<err) == *'502 of 502 scans heard no anchor'*"this site's model?" ]]
    done
}

@test "locate: a scan that fits nowhere is unknown, with the best guess" {
    scans '"rssi":{"A1":-25,"A2":-99,"A3":-25,"A4":-99,"A5":-99,"A6":-25}' >odd
    locate "$given/default.model" odd | holds '.[1] | .status == "unknown" and .x and .zone'
    locate "$given/default.model" "$given/test" | holds 'map(select(.status == "ok")) | length > 450'
}

@test "locate: --belief lists the likeliest areas first, and ends with the sketch" {
    locate --belief "$given/default.model" "$given/test" | holds '.[1:-1] | all(
        .belief | (.[-1] | (.squares.bin | length) % .columns == 0) and
        (.[:-1] | map(.p) | . == (sort | reverse) and add > 0.9 and add < 1.001))'
}

@test "locate: --ignore leaves an anchor's readings out of the answer" {
    edited '.rssi.A3 = -30' <"$given/test" >moved
    locate --ignore A3 "$given/default.model" moved | rssi-export >ignored
    locate --ignore A3 "$given/default.model" "$given/test" | rssi-export | cmp - ignored
    rssi-import ignored | scores ".all.mean < $(locate "$given/default.model" moved | loc-eval --json | jq .all.mean)"
    refuses 1 "no anchor 'A9'" locate --ignore A9 "$given/default.model" moved
}

@test "locate: a damaged model gets one line and no fix" {
    local size at
    size=$(stat -c %s "$given/knn.model")
    for at in 1 30 200 $((size / 3)) $((size / 2)) $((size - 30)) $((size - 1)); do
        head -c $at "$given/knn.model" >cut.model
        refuses 1 'cut.model: .*damaged' locate cut.model "$given/test"
        { cat cut.model && tail -c +$((at + 1)) "$given/knn.model" | head -c 1 | tr '\0-\377' '\1-\377\0' &&
            tail -c +$((at + 2)) "$given/knn.model"; } >changed.model || (($? == 141))
        refuses 1 '^locate: changed.model: ' locate changed.model "$given/test"
        [[ ! -s refused.out ]]
    done
}

@test "locate: the wrong file or record gets one line" {
    refuses 1 'a stream of data, not a model' locate "$given/test" "$given/knn.model"
    refuses 1 'not a model' locate "$ROOT/README.md" "$given/test"
    refuses 1 'missing.*No such file' locate missing "$given/test"
    refuses 2 'missing operand' locate
    refuses 1 'a model where a stream of data' locate "$given/knn.model" "$given/knn.model"
    rssi-sim --packets --readings 1 -o packets
    refuses 1 'put rssi-scan before' locate "$given/knn.model" packets
    dedup --threshold 0 --metres-per-unit 0.1 "$given/test" >pixels
    refuses 1 '0.1 metres a unit and the model at 1' locate "$given/knn.model" pixels
}
