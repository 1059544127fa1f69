#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq has its own variables
load common

setup_file() {
    export given=$BATS_FILE_TMPDIR
    cd "$given" || return
    rssi-sim --anchors 12 --points 96 --series 1 --readings 4 | rssi-norm | knn-train -o model 2>notes
    rssi-sim --anchors 12 --seed 2 --scattered 400 -o fresh
}

# The anchors that are not ok, as NAME=VERDICT, after a jq filter has changed the fresh scans.
changed_by() {
    edited "$1" <"$given/fresh" | rssi-info --json --against "$given/model" |
        jq -r '[.anchors[] | select(.verdict != "ok") | "\(.name)=\(.verdict)"] | join(" ")' |
        tee /dev/stderr
}

@test "rssi-info: counts a stream's records, labels and readings" {
    scans '"t":10,"x":1,"y":2,"zone":"hall","rssi":{"a":-50,"b":null}' \
        '"t":14,"x":1,"y":2,"zone":"hall","rssi":{"a":-70,"b":-60}' \
        '"t":12,"x":-3,"y":2,"zone":"attic","rssi":{}' >in
    rssi-info --json in | jq -e '.kind == "stream" and .records == [{name: "scan", count: 3}] and
        .t == [10, 14] and .x == [-3, 1] and .positions == 2 and .silent_scans == 1 and
        .anchors[0] == {name: "a", count: 2, weakest: -70, mean: -60, strongest: -50}'
    [[ $(rssi-info --list zone in) == $'2\thall\n1\tattic' ]]
    rssi-info in | grep -E '^a +2 +-70.0 +-60.0 +-50.0$'
}

@test "rssi-info: shows a model's steps, parameters and the error that training measured" {
    rssi-info --json "$given/model" | tee json |
        jq -e '.kind == "model" and .steps[-2:] == ["rssi-norm", "knn-train"] and (.fitted_anchors | length) == 12'
    grep -F "this model $(printf %.2f "$(jq '.expected[0].mean' json)") m" "$given/notes"
    scans '"x":'{0,5}',"y":0,"rssi":{"a":-50,"b":-60,"c":-70}' | rssi-norm |
        mlp-train --arch classic --epochs 1 | rssi-info | grep -E "^parameters +$((4 * 64 + 65 * 64 + 65 * 2))$"
}

@test "rssi-info: --against clears a healthy site, also heard by a weaker device" {
    [[ $(changed_by .) == '' && $(changed_by '.rssi[] -= 6') == '' ]]
    edited '.rssi[] -= 6' <"$given/fresh" | rssi-info --json --against "$given/model" |
        jq -e '.device_offset + 6 | fabs < 1.5'
}

@test "rssi-info: --against names a dead, a shifted and a moved anchor, and no other" {
    [[ $(changed_by 'del(.rssi.A3)') == A3=dead ]]
    [[ $(changed_by 'if .rssi.A5 then .rssi.A5 += 12 else . end') == A5=shifted ]]
    [[ $(changed_by '.rssi.A1 = .rssi.A12') == A1=moved ]]
    [[ $(changed_by 'del(.rssi.A3) | .rssi.A1 = .rssi.A12') == 'A3=dead A1=moved' ]]
}

@test "rssi-info: --against does not judge from a few scans" {
    rssi-select --until +3 "$given/fresh" | rssi-info --json --against "$given/model" |
        jq -e '.anchors | all(.verdict == "untested")'
}

@test "rssi-info: bad input and usage get one line" {
    head -c 5000 "$given/fresh" >cut.rssi
    refuses 1 'salvage' rssi-info cut.rssi
    refuses 1 "this site's model" rssi-info --against "$given/model" <(scans '"rssi":{"other":-50}')
    scans '"x":'{0,1}',"y":0,"features":[1]' | knn-train --validate 0 -o custom 2>/dev/null
    refuses 1 'no radio map' rssi-info --against custom "$given/fresh"
    refuses 2 'neither' rssi-info --list zone --json "$given/fresh"
}
