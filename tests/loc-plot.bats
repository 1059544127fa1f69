#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars are jq's
load common

BLUE=0072b2 VERMILION=d55e00 PLAN_INK=333333 DARKEST=26348b PALEST=fcf8cf

records() { # TYPE JQ
    jq -nc "($2) | {type: \"$1\"} + if \"$1\" == \"fix\" then {status: \"ok\"} else {} end + ." | pack
}

draw() {
    loc-plot --zoom 1 --width 440 -o out.png "$@"
}

# shows FILTER COLOUR...: the jq filter is true of the list of each colour's patches in out.png.
shows() {
    for colour in "${@:2}"; do
        "$PYTHON" -m picture out.png blobs "$colour"
    done | jq -se "$1" >/dev/null
}

# The plan has a black square around pixel 150,40, where the one answer must land.
lands() { # X Y MATCH...
    "$PYTHON" -m picture plan.png make 200 120 150,40
    local matches=("${@:3}")
    records fix "{x: $1, y: $2}" | draw fixes --plan plan.png "${matches[@]/#/--match=}"
    shows '.[0][0] as $square | .[1] | max_by(.y)
        | (.x - $square.x | fabs) < 1.5 and (.y - $square.y | fabs) < 1.5' $PLAN_INK $BLUE
}

@test "loc-plot: an answer lands on its pixel of a plan that is flipped, turned or far away" {
    lands 150 40 pixels
    lands 15 8 0,0=0,120 20,0=200,120 0,12=0,0
    lands 4 15 0,0=0,0 12,0=0,120 0,20=200,0
    lands -7490 4864905 -7500,4864900=100,110 -7490,4864900=180,80 -7500,4864905=70,70 \
        -7495,4864905=110,55
    lands 14.4 -5.8 0,0=0,0 10,0=80,60 0,10=-60,80
}

@test "loc-plot: the plan keeps the way up that its owner knows" {
    "$PYTHON" -m picture plan.png make 200 120 150,40
    records fix '{x: 10, y: 2}' |
        draw fixes --plan plan.png --match 0,0=0,0 --match 12,0=0,120 --match 0,20=200,0
    shows '.[0][0] as $square | .[1] | max_by(.y)
        | ($square.x - .x) / (.y - $square.y) - 130 / 60 | fabs < 0.05' $PLAN_INK $BLUE
}

@test "loc-plot: signal and error-map are dark where the value is high" {
    records scan '{x: 0, y: 0, power: 4, rssi: {a: -90}}, {x: 4, y: 0, power: 4, rssi: {a: -40}},
        {x: 4, y: 0, power: 0, rssi: {a: -80}}' | draw signal
    shows 'map(.[0]) | all(.area > 3000) and .[0].x > .[1].x' $DARKEST $PALEST
    records fix '{x: 0, y: 5, truth: {x: 0, y: 0}}, {x: 4, y: 0, truth: {x: 4, y: 0}}' |
        draw error-map
    shows 'map(.[0]) | all(.area > 3000) and .[0].x < .[1].x' $DARKEST $PALEST
}

@test "loc-plot: coverage is dark where nothing is heard, on the chosen floor" {
    records scan '{x: 0, y: 0, floor: 1, rssi: {}}, {x: 4, y: 0, floor: 1, rssi: {a: -40}},
        {x: 0, y: 0, floor: 2, rssi: {a: -40}}, {x: 4, y: 0, floor: 2, rssi: {a: null}}' >in
    draw coverage --floor 1 in
    shows 'map(.[0]) | all(.area > 3000) and .[0].x < .[1].x' $DARKEST $PALEST
    draw coverage --floor 2 in
    shows 'map(.[0]) | all(.area > 3000) and .[0].x > .[1].x' $DARKEST $PALEST
    refuses 1 'floors from 1 to 2; choose' loc-plot coverage in
    refuses 1 'floors from 1 to 2; choose' loc-plot coverage --floor 3 in
}

@test "loc-plot: a place takes the zone of most of its scans" {
    records scan '({x: 0, zone: ("b", "a", "a")}, {x: 4, zone: "b"}) + {y: 0, rssi: {}}' | draw zones
    shows 'map(.[0]) | all(.area > 3000) and .[0].x < .[1].x' 77aadd ee8866
}

@test "loc-plot: repeated scans are one place, wherever it falls on the grid" {
    records scan '{x: (0, 4), y: (3, 3, 3, 3), zone: "a", rssi: {}}' | draw zones
    shows '.[0][0].area > 3000' 77aadd
}

@test "loc-plot: a zone keeps its colour on every floor" {
    records scan '({floor: 0, zone: "a"}, {floor: 1, zone: "b"}) + {x: 0, y: 0, rssi: {}}' |
        draw zones --floor 1
    shows '.[0] == [] and .[1][0].area > 3000' 77aadd ee8866
}

@test "loc-plot: the confusion matrix has truths down and answers across" {
    records fix '{zone: "b", truth: {zone: "a"}}, {zone: ("a", "b"), truth: {zone: "b"}}' |
        draw confusion
    shows '.[0][0] as $all | .[1][0] | $all.x > .x + 20 and $all.y < .y - 50' $DARKEST 54b4bb
}

@test "loc-plot: the better method's curve lies left in the CDF and low among sorted errors" {
    records fix 'range(50) | {x: 1, y: 0, truth: {x: 0, y: 0}}' >good
    records fix 'range(50) | {x: 3.3, y: 0, truth: {x: 0, y: 0}}' >bad
    loc-plot cdf --width 320 -o out.png good bad
    shows '(.[0] | max_by(.area).x) < (.[1] | max_by(.y).x) - 100' $BLUE $VERMILION
    loc-plot sorted --width 320 -o out.png good bad
    shows '(.[0] | max_by(.area).y) > (.[1] | max_by(.y).y) + 100' $BLUE $VERMILION
}

@test "loc-plot: a track breaks at a gap in time" {
    records fix '{t: 0, x: 0}, {t: 1, x: 3}, {t: 2, x: 6}, {t: 3, x: 9} | .y = 0' >joined
    records fix '{t: 0, x: 0}, {t: 1, x: 3}, {t: 99, x: 6}, {t: 100, x: 9} | .y = 0' >broken
    loc-plot tracks --width 320 -o out.png joined
    shows '.[0] | map(select(.area > 130)) | length == 1' $BLUE
    loc-plot tracks --width 320 -o out.png broken
    shows '.[0] | map(select(.area > 130)) | length == 2' $BLUE
}

@test "loc-plot: the sheet shows each image's own colours, a row for each zone" {
    records scan '{zone: "Z10", hex: "102030"}, {zone: "Z2", hex: "c08040"}
        | {zone, rssi: {}, image: {rows: 1, columns: 1, channels: 3, pixels: {bin: .hex}}}' |
        draw images
    shows 'map(.[0]) | all(.area > 3000) and .[0].y < .[1].y and .[0].x == .[1].x' c08040 102030
}

@test "loc-plot: a model gives its loss, accuracy, rate test and choice of K" {
    rssi-sim --powers 3 --points 18 | image-classification --features pixels --epochs 5 -o model
    for picture in loss accuracy rate k; do
        loc-plot $picture --width 320 -o out.png model
        shows 'map(map(.area) | add) | all(. > 200)' $BLUE $VERMILION
    done
    rssi-sim | rssi-norm | knn-train -o knn.model
    refuses 1 'knn.model holds no loss history' loc-plot loss knn.model
    refuses 1 'no choice of K' loc-plot k knn.model
}

@test "loc-plot: names cannot become markup, and the same input gives the same bytes" {
    records fix '"</svg><script>alert(1)</script>", "%s%n\u0000\u001b", "\uffff", "厨房" * 900, "" |
        {x: length, y: 0, zone: ., device: ., truth: {x: length, y: 1, zone: .}}' >in
    for picture in zones confusion tracks cdf; do
        loc-plot $picture --title $'<b>\xff' --name '<i>&' -o out.svg in
        "$PYTHON" -c 'import xml.dom.minidom as dom; dom.parse("out.svg")'
        run ! grep -Eq 'script|<b>|<i>' out.svg
        loc-plot $picture --title $'<b>\xff' --name '<i>&' --format svg in | cmp - out.svg
    done
}

@test "loc-plot: one point, one line and absurd coordinates are still drawn" {
    for places in '[5, 5]' '[0, range(9)]' '[0, 0], [1e-12, 0]' '[0, 0], [1e15, 1]'; do
        records fix "$places | {x: .[0], y: .[1], zone: \"a\"} | .truth = ." >in
        for picture in fixes error-map zones sorted; do
            loc-plot $picture -o out.svg in
        done
    done
}

@test "loc-plot: bad input gets one line and leaves the old picture" {
    rssi-sim --points 6 --plan-out plan.png >scans
    echo old >out.png
    refuses 1 'locate' loc-plot fixes -o out.png scans
    [[ $(<out.png) == old ]]
    refuses 1 'rssi2img' loc-plot images scans
    refuses 1 'anchor B9 was not heard' loc-plot signal --anchor B9 scans
    records scan '{zone: "a", rssi: {}}' >rooms
    refuses 1 'a map needs coordinates' loc-plot zones rooms
    refuses 2 'no picture called' loc-plot pie scans
    refuses 2 'cannot write .jpg' loc-plot zones -o out.jpg scans
    refuses 1 'must be a PNG' loc-plot zones --plan scans --match pixels scans
    on_plan=(loc-plot zones scans --plan plan.png --match '0,0=25,25' --match '10,0=525,25')
    refuses 2 'three points' "${on_plan[@]}"
    refuses 2 'one line' "${on_plan[@]}" --match 5,0=275,25
    refuses 2 'X,Y=COLUMN,ROW' "${on_plan[@]}" --match 5,0
    refuses 2 'stretch' "${on_plan[@]}" --match 0,8=25,225
    refuses 2 'disagree' "${on_plan[@]}" --match 0,8=25,425 --match 10,8=425,525
    refuses 1 'nothing falls on the plan' loc-plot zones scans --plan plan.png \
        --match 100,100=0,0 --match 110,100=500,0 --match 100,110=0,500
}
