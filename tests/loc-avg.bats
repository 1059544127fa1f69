#!/usr/bin/env bats
load common

survey() {
    scans '"x":1,"y":2,"rssi":{"a":-50,"b":-80,"c":-70}' '"x":3,"y":2,"rssi":{"b":-40}' \
        '"x":1,"y":2,"rssi":{"a":-60,"b":null}'
}

@test "loc-avg: an anchor's mean is over the readings that heard it" {
    survey | loc-avg | holds '.[1:-1] | map([.x, .rssi]) == [[1,{a:-55,b:-80,c:-70}],[3,{b:-40}]]'
}

@test "loc-avg: powers, floors and rooms stay apart" {
    scans '"zone":"a","power":'{0,4,0}',"floor":'{1,2}',"rssi":{}' '"zone":"b","rssi":{}' | loc-avg |
        holds '.[1:-1] | map([.zone, .power, .floor]) == [["a",0,1],["a",0,2],["a",4,1],["a",4,2],["b",null,null]]'
}

@test "loc-avg: features stay in step with the readings, also with --strongest" {
    survey | rssi-norm >rows
    loc-avg rows | holds 'map(.features // empty) == [[45,20,30],[0,60,0]]'
    loc-avg --strongest 2 rows | holds '.[1] | .features == [45,0,30] and .rssi == {a:-55,c:-70}'
}

@test "loc-avg: a field stays if all the scans of a point agree in it" {
    scans '"point":"p","rssi":{},"t":1,"device":"d","door":1,"mine":[1,{}],"once":1,"hat":"red"' \
        '"point":"p","rssi":{},"t":2,"device":"d","hat":"red","door":0,"mine":[1,{}],"late":1' \
        '"point":"q","rssi":{},"mine":1' '"point":"q","rssi":{}' | loc-avg |
        holds '.[1:-1] | map(del(.type, .rssi)) == [{point:"p",device:"d",mine:[1,{}],hat:"red"},{point:"q"}]'
}

@test "loc-avg: a custom stage's own features are averaged" {
    scans '"point":"p","rssi":{},"features":'{'[1,2]','[3,6]'} | loc-avg | holds '.[1].features == [2,4]'
}

@test "loc-avg: refuses what it would lose" {
    survey | rssi-norm | tee rows | minmax >scaled
    refuses 1 'features of minmax.*put loc-avg before it' loc-avg scaled
    unpack <rows | jq -c 'if .features then .features[0] += 1 else . end' | pack >changed
    refuses 1 'another stage changed' loc-avg changed
    scans '"point":"p","rssi":{}' '"point":"p","features":[1]' >mixed
    refuses 1 'only some scans' loc-avg mixed
    scans '"rssi":{"a":-50}' >unlabelled
    refuses 1 'label the survey' loc-avg unlabelled
}
