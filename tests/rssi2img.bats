#!/usr/bin/env bats
load common
load images

# With this white, `N | dbm` is drawn as the pixel 0xN0.
draw() {
    rssi2img --white -25 "$@"
}

scans() {
    made "def dbm: 16 * . / 3 - 110; $1 | {type: \"scan\"} + ."
}

pixels() {
    unpack | jq -r '.image.pixels.bin // empty' | paste -sd ' '
}

@test "rssi2img: rows are readings, columns are anchors in natural order, and lost is black" {
    scans '{rssi: {A10: -20, A2: -65}}, {rssi: {A2: null, A10: -5}}, {rssi: {A2: -120}} |
        .series = 1 | .point = "p" | .mine = 7' | rssi2img >out
    conforms <out
    holds '.[1] | .image == {rows: 3, columns: 2, channels: 1, pixels: {bin: "80ff00ff0100"}} and
        .rssi == {A2: -92.5, A10: -12.5} and .point == "p" and .mine == 7' <out
}

@test "rssi2img: the highest power is red and the lowest blue, and --power picks" {
    scans '[0, 1], [2, 2], [4, 3] | {series: 1, power: .[0], rssi: {a: (.[1] | dbm)}}' >three
    [[ $(draw three | pixels) == 302010 ]]
    [[ $(draw --power 2 three | pixels) == 20 ]]
    [[ $(draw --power 4,0 three | pixels) == 300010 ]]
    scans 'range(1; 5) | {series: 1, power: ., rssi: {a: dbm}}' >four
    [[ $(draw four 2>notes | pixels) == 403010 ]]
    grep -q '3 of the 4 powers' notes
}

@test "rssi2img: a short series repeats, and a missing power borrows from its neighbour" {
    scans '[1, 1], [1, 2], [1, 3], [2, 4], [2, 5] | {series: .[0], rssi: {a: (.[1] | dbm)}}' >short
    [[ $(draw --readings 3 short | pixels) == '102030 405040' ]]
    scans '[1, 0, 1], [1, 4, 4], [2, 0, 3] | {series: .[0], power: .[1], rssi: {a: (.[2] | dbm)}}' >lacking
    [[ $(draw lacking 2>notes | pixels) == '400010 500030' ]]
    grep -q '1 lack a power' notes
}

@test "rssi2img: never mixes points, devices or series" {
    for field in 'point: tostring' 'device: tostring' 'series: .' 'x: ., y: 0' 'floor: .'; do
        scans "1, 2, 1, 2 | {series: 1, rssi: {a: dbm}} + {$field}" >mixed
        [[ $(draw mixed | pixels) == '1010 2020' ]]
    done
    scans '1, 1, 1, 2, 2 | {point: tostring, rssi: {a: dbm}}' >consecutive
    [[ $(draw --readings 4 consecutive | pixels) == '10101010 20202020' ]]
}

@test "rssi2img: unlabelled scans are taken in runs, which a silence ends" {
    scans '1, 2, 3, 4, 5 | {t: (if . > 3 then . + 100 else . end), rssi: {a: dbm}}' >runs
    [[ $(draw --readings 2 --gap 10 runs | pixels) == '1020 3030 4050' ]]
    [[ $(draw --readings 2 --gap 200 runs | pixels) == '1020 3040 5050' ]]
}

@test "rssi2img: --from repeats the fitting run, and works live" {
    rssi-sim --points 4 --series 2 --readings 3 --powers 3 >survey
    rssi2img survey >fitted
    cnn-train --label point --epochs 1 --rate 0.01 --validate 0 fitted -o model
    rssi2img --from model survey | unpack | sed 1d | cmp - <(unpack <fitted | sed 1d)
    scans 'range(9) | {t: ., power: (. % 3 * 2), rssi: {A1: -60}}' >complete
    answers_live scan complete rssi2img --from model
    { scans '{t: 1, power: 0, rssi: {A1: -60}}' && made '{type: "tick", t: 100}'; } >silent
    answers_live scan silent rssi2img --from model
}

@test "rssi2img: --png writes the pixels, under numbers and never under a label" {
    scans '[0, 1], [2, 2], [4, 3] | {series: 1, point: "../p", power: .[0], rssi: {a: (.[1] | dbm)}}' |
        draw --png folder >out
    [[ $(find . -name '*.png') == ./folder/000001.png ]]
    "$PYTHON" -c 'import zlib
data = open("folder/000001.png", "rb").read()
assert zlib.decompressobj().decompress(data.split(b"IDAT")[1])[1:] == b"\x30\x20\x10"'
}

@test "rssi2img: bad input gets one line" {
    scans '{power: 0, rssi: {a: -50}}' >one
    refuses 1 'nothing was heard at power 3' rssi2img --power 3 one
    refuses 2 'at most 3 powers' rssi2img --power 1,2,3,4 one
    refuses 2 'numbers separated by commas' rssi2img --power high one
    refuses 2 'from the model' rssi2img --from model --readings 2 one
    refuses 1 'cannot make the folder' rssi2img --png no/such one
    rssi2img one >image
    refuses 1 'an image already' rssi2img image
    made '{type: "packet", anchor: "a", rssi: -50}' >packets
    refuses 1 'rssi-scan' rssi2img packets
    scans '{rssi: {a: null}}' >deaf
    refuses 1 'no anchor was heard' rssi2img deaf
}
