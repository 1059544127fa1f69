#!/usr/bin/env bats
load common

@test "rssi-norm: strength is 100 - |RSSI| over the sorted anchors, and the readings stay" {
    scans '"rssi":{"b":-60,"a":-45.5}' '"rssi":{"c":-99,"a":null}' '"rssi":{}' | rssi-norm |
        holds 'map(.features // empty) == [[54.5,40,0],[0,0,1],[0,0,0]]
            and .[0].steps[0].fitted.anchors == ["a","b","c"] and .[2].rssi == {c: -99, a: null}'
}

@test "rssi-norm: a heard anchor stays above 0, and in order, at -100 dBm and below" {
    scans '"rssi":{"a":-120,"b":-104,"c":-100,"d":-99.5,"e":-99}' | rssi-norm |
        holds '.[1].features | .[0] > 0 and . == unique'
}

@test "rssi-norm: each power has its own columns" {
    scans '"power":4,"rssi":{"a":-50}' '"power":0,"rssi":{"a":-70,"b":-80}' | rssi-norm |
        holds 'map(.features // empty) == [[0,0,50,0],[30,20,0,0]]'
}

@test "rssi-norm: listed anchors keep their order, and others are ignored" {
    printf 'anchor,x,y\nc,0,0\nsilent,1,1\n' >anchors.csv
    scans '"rssi":{"a":-10,"b":-20,"c":-30}' | rssi-norm --anchors anchors.csv --anchor a |
        holds '.[1].features == [70,0,90]'
}

@test "rssi-norm: a MAC address is one anchor however it is spelled" {
    scans '"rssi":{"AA:BB:CC:00:11:22":-50}' '"rssi":{"aabbcc001122":-60}' | rssi-norm |
        holds 'map(.features // empty) == [[50],[40]]'
}

@test "rssi-norm: --from applies the model's columns, with the bytes of the first fit" {
    scans '"x":0,"y":0,"rssi":{"a":-50}' '"x":5,"y":0,"rssi":{"c":-60}' >survey
    rssi-norm survey | tee fitted | knn-train --validate 0 -o model
    cmp <(rssi-norm --from model survey | unpack | tail -n +2) <(unpack <fitted | tail -n +2)
    scans '"rssi":{"b":-40,"c":-70}' | rssi-norm --from model | holds '.[1].features == [0,30]'
    refuses 2 'give no others' rssi-norm --from model --anchor a survey
    refuses 1 'trained without minmax' minmax --from model fitted
}

@test "rssi-norm: input that gives no columns gets one line" {
    scans '"rssi":{"a":null}' >silent
    refuses 1 'no scan heard any anchor' rssi-norm silent
    scans '"rssi":{"a":-50}' >other
    refuses 1 'any listed anchor' rssi-norm --anchor b other
    echo '{"type":"tick","t":1}' | pack >ticks
    refuses 1 'no scans' rssi-norm ticks
    printf '{"type":"scan","power":%d,"rssi":{"a":-50}}\n' {1..17} | pack >powers
    refuses 1 'record 17: more than 16 power levels' rssi-norm powers
}
