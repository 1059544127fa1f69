#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's variables
load common
load images

setup_file() {
    export SITE=$BATS_FILE_TMPDIR
    rssi-sim --points 12 --powers 3 | rssi2img -o "$SITE/images"
    rssi-sim --points 12 --powers 3 --seed 2 -o "$SITE/later"
    cnn-train --epochs 60 "$SITE/images" -o "$SITE/model"
}

quickly() {
    cnn-train --epochs 60 --rate 0.02 --validate 0 "$@"
}

hits() { # LABEL MODEL FILE
    locate "$2" "$3" | loc-eval --json | jq ".hits.$1" | tee /dev/stderr
}

@test "cnn-train: names the rooms on other days, each with a confidence and its centre" {
    conforms <"$SITE/model"
    hits zone "$SITE/model" "$SITE/later" | jq -e '. > 0.9'
    locate "$SITE/model" "$SITE/later" >fixes
    conforms <fixes
    holds '.[1:-1] | (group_by(.truth.zone) |
        map({key: .[0].truth.zone, value: (map(.truth.x) | add / length)}) | from_entries) as $x |
        length == 36 and all((.x - $x[.zone] | fabs) < 1e-6 and .confidence > 0 and .confidence <= 1)' <fixes
}

@test "cnn-train: keeps its history and its range test" {
    holds '.[] | select(.type == "member") | (.history | map_values(length) ==
        {loss: 60, accuracy: 60, validation_loss: 60, validation_accuracy: 60}) and
        .history.loss[-1] < .history.loss[0] / 2 and .rate == .rate_test.chosen and
        (.rate as $rate | .rate_test.rates | index($rate) > 10)' <"$SITE/model"
}

@test "cnn-train: validation holds out whole series" {
    # Each series is two images, and has a level of its own that says nothing about its zone.
    made 'range(40) as $series | range(4) | {type: "scan", series: $series, zone: "z\($series % 2)",
        rssi: ([range(40) | {key: "a\(.)", value: (if . == $series then -40 else -90 end)}] | from_entries)}' |
        rssi2img --readings 2 | cnn-train --epochs 30 --rate 0.02 |
        holds '.[] | select(.type == "member").history |
            .accuracy[-1] > 0.85 and .validation_accuracy[-1] < 0.7'
}

@test "cnn-train: learns points and floors" {
    quickly --label point "$SITE/images" -o points
    hits point points "$SITE/later" | jq -e '. > 0.8'
    rssi-sim --floors 2 --anchors 8 --points 24 --series 2 | rssi2img | quickly --label floor -o floors
    hits floor floors <(rssi-sim --floors 2 --anchors 8 --points 24 --seed 2) | jq -e '. > 0.95'
}

@test "cnn-train: the classic network has 1169110 parameters for six classes" {
    rssi-sim --points 6 --series 1 --powers 3 >survey
    rssi2img survey | cnn-train --arch classic --epochs 1 --rate 1e-4 --validate 0 -o model
    rssi-info model | grep -Eq '^parameters +1169110$'
    rssi-select --where point=P1 survey | locate model | holds '.[1].zone and length == 3'
}

@test "cnn-train: the same seed gives the same bytes on any number of threads" {
    RSSIKIT_THREADS=1 cnn-train --epochs 3 "$SITE/images" >one
    RSSIKIT_THREADS=3 cnn-train --epochs 3 "$SITE/images" | cmp - one
}

@test "cnn-train: locate answers as soon as a live image is complete" {
    made 'range(36) | {type: "scan", t: ., power: (. % 3 * 2), rssi: {A1: -60, A2: -70}}' >scans
    answers_live fix scans locate "$SITE/model"
}

@test "cnn-train: an image of nowhere is unknown, and one of no known anchor has no signal" {
    made '[{A1: -25, A3: -25, A4: -25, A6: -25}, {other: -50}] | to_entries[] as $image | range(36) |
        {type: "scan", series: $image.key, power: (. % 3 * 2), rssi: $image.value}' |
        locate "$SITE/model" | holds '.[1:-1] | map([.status, has("x")]) == [["unknown", true], ["no-signal", false]]'
}

@test "cnn-train: images that a custom stage changed need that stage again" {
    edit() {
        unpack | jq -c 'if .image then .image.pixels.bin |= .[2:] + .[:2] else . end' | pack
    }
    edit <"$SITE/images" | quickly -o model 2>notes
    grep -q 'custom stage' notes
    refuses 1 'rssi2img --from' locate model "$SITE/later"
    hits zone model <(rssi2img --from model "$SITE/later" | edit) | jq -e '. > 0.8'
}

@test "cnn-train: bad input gets one line and leaves the old model" {
    echo old >model
    rssi-select --where zone=hall "$SITE/images" >hall
    refuses 1 'a single class' cnn-train hall -o model
    refuses 1 'no image has a floor' cnn-train --label floor hall -o model
    refuses 1 'put rssi2img before' cnn-train "$SITE/later" -o model
    made '[1, 2, "a"], [2, 1, "b"] | {type: "scan", rssi: {}, zone: .[2],
        image: {rows: .[0], columns: .[1], channels: 1, pixels: {bin: "1020"}}}' >mixed
    refuses 1 "record 2: an image's size is 2 x 1 x 1 where 1 x 2 x 1" cnn-train mixed -o model
    head -c -30 "$SITE/images" >torn
    refuses 1 torn cnn-train torn -o model
    [[ $(<model) == old ]]
}
