#!/usr/bin/env bats
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    rssi-sim --readings 2 >survey
}

# agrees FILTER OPTION...: the options do to the survey what the jq filter does to each record.
agrees() {
    rssi-export survey | jq -cS "$1" >wanted
    rssi-select "${@:2}" survey | rssi-export | jq -cS . | diff wanted -
    [[ -s wanted ]]
}

# split FILE OPTION...: writes train and test as JSON lines, which together are the file's records.
# shellcheck disable=SC2094,SC2238 # train and test are both words of --part and files
split() {
    rssi-select "$@" --part train | rssi-export >train
    rssi-select "$@" --part test | rssi-export >test
    rssi-export "$1" | sort | cmp - <(sort train test)
    [[ -s train && -s test ]]
}

# apart KEY COUNT: no value of the jq expression is in both parts, and the test part has COUNT.
apart() {
    jq -c "$1" test | sort -u >held
    [[ $(jq -c "$1" train | sort -u | comm -12 - held) == '' && $(wc -l <held) == "$2" ]]
}

@test "rssi-select: by field" {
    rssi-select --where zone=hall survey | conforms
    agrees 'select((.zone == "hall" or .zone == "study") and .series != 2)' \
        --where zone=hall --where series!=2 --where zone=study
    agrees 'select(.x >= 3 and .x < 9)' --where 'x>=3' --where 'x<9'
    agrees 'select(.point != "P3" or .series != 2)' --drop point=P3 --drop series=2
    agrees . --where power= --where zone!=
}

@test "rssi-select: devices in any spelling of a MAC, and fixes by status and truth" {
    pack >mixed <<'END'
{"type":"packet","device":"C2:11:22:33:44:55","anchor":"a","rssi":-60}
{"type":"tick","t":1}
{"type":"packet","device":"other","anchor":"a","rssi":-61}
{"type":"mine","device":"other"}
{"type":"fix","device":"tag","status":"ok","radius":2,"truth":{"zone":"hall"}}
{"type":"fix","device":"tag","status":"unknown","radius":9}
END
    rssi-select --device c21122334455 --device none --set zone=bed mixed | holds '.[1:-1] == [
        {type: "packet", device: "C2:11:22:33:44:55", anchor: "a", rssi: -60, zone: "bed"},
        {type: "tick", t: 1}, {type: "mine", device: "other"}]'
    for test in status=ok 'radius<5' truth.zone=hall; do
        rssi-select --where "$test" mixed | holds 'map(.radius // empty) == [2]'
    done
    refuses 1 'no record has a time' rssi-select --since 5 mixed
}

@test "rssi-select: by time" {
    start=$(rssi-export survey | jq -s '.[0].t')
    agrees "select(.t >= $start + 1 and .t < $start + 60)" --since +1 --until $((start + 60))
    agrees "select(.t < $start + 1 or .t >= $start + 60)" \
        --cut "$(date -u -d "@$((start + 1))" +%FT%TZ),+60"
    agrees "select(.t < $start + 1)" --cut +1,
}

@test "rssi-select: by anchor, in scans and packets" {
    agrees '.rssi |= with_entries(select(.key == "A1" or .key == "A3"))' --anchor A1 --anchor A3
    agrees 'del(.rssi.A2)' --drop-anchor A2
    rssi-select --drop-anchor A9 survey 2>&1 >out | grep "such as 'A9'"
    pack <<<'{"type":"scan","rssi":{"a":-60},"features":[1]}' >prepared
    refuses 1 'before rssi-norm' rssi-select --drop-anchor a prepared
    rssi-sim --packets --readings 1 >survey
    agrees 'select(.anchor == "A1")' --anchor A1
}

@test "rssi-select: labels are set and removed, in place too" {
    agrees '.zone = "12" | .x = -1.5 | .y = 2 | del(.point)' \
        --set zone=12 --set x=-1.5 --set y=2 --unset point
    rssi-select --where series=1 -o survey survey
    holds 'map(.series // empty) | unique == [1]' <survey
}

@test "rssi-select: each hold-out is disjoint and complete, on scans and on packets" {
    rssi-sim --packets --readings 1 >packets
    for file in survey packets; do
        split "$file" --hold-out cell
        apart '[.x, .y]' 7
        mv held "cells.$file"
        [[ $(jq .zone train | sort -u | wc -l) == 6 ]]
        split "$file" --hold-out series
        apart .series 1
        split "$file" --hold-out group --share 0.1667
        apart '[.point, .series]' 18
    done
    cmp cells.survey cells.packets
    split survey --hold-out cell --seed 2
    apart '[.x, .y]' 7
    run -1 cmp -s held cells.survey
    rssi-export survey | jq -c '.device = "phone\(.series)"' | rssi-import >phones
    split phones --hold-out device --share 0.6
    apart .device 2
    rssi-select --hold-out auto --part test survey | conforms
}

@test "rssi-select: cells hold stretches of a walk, whatever the unit and origin" {
    rssi-sim --walk 1000 >walk
    split walk --hold-out cell
    jq .t test >wanted
    # Single rows drawn at random would have a held-out successor one time in five.
    jq -se '[range(1; length) as $i | .[$i] - .[$i - 1] | select(. < 1.5)] | length > 80' wanted
    for scale in 33.7851 0.001; do
        rssi-export walk | jq -c ".x = .x * $scale + 4864920 * $scale | .y *= $scale" |
            rssi-import --metres-per-unit 1 >moved
        rssi-select --hold-out cell --part test moved | rssi-export | jq .t | cmp wanted -
    done
}

@test "rssi-select: rooms without coordinates lose one unbroken stretch each" {
    for t in {1..50}; do
        printf '%d,%s,%s,-60\n' "$t" hall a "$t" hall b $((t + 100)) bed a
    done | sort -r | sed '1i t,room,device,B1' | rssi-import >rooms
    for kind in time auto; do
        split rooms --hold-out "$kind"
        apart .t 20
        jq -se 'group_by(.zone) | map(map(.t) | max - min) == [9, 9]' test
    done
}

@test "rssi-select: auto takes cells if there are enough, and else series" {
    rssi-select --hold-out auto --part test survey 2>&1 >out | grep 'by cell: 7 of 36'
    rssi-select --where point=P1 --where point=P2 --hold-out auto --part test survey 2>&1 >out |
        grep 'by series: 1 of 3'
}

@test "rssi-select: --salvage recovers every whole record" {
    head -c -20 survey >short
    refuses 1 'salvage' rssi-select short
    rssi-select --salvage short >out 2>notes
    conforms <out
    rssi-export survey | sed '$d' | cmp - <(rssi-export out)
    grep -q 'records recovered: 215' notes
}

@test "rssi-select: bad usage and impossible splits get one line" {
    refuses 2 'starts with no field' rssi-select --where colour=red survey
    refuses 2 'needs a number' rssi-select --where x=left survey
    refuses 2 'is no test' rssi-select --where 'zone<b' survey
    refuses 2 'start before it ends' rssi-select --since 9 --until 5 survey
    refuses 2 'FROM,TO' rssi-select --cut 5 survey
    refuses 2 'set or unset both' rssi-select --unset x survey
    refuses 2 'whole number' rssi-select --set floor=1.5 survey
    refuses 2 'go together' rssi-select --hold-out cell survey
    refuses 1 'at least two devices' rssi-select --hold-out device --part test survey
    refuses 1 'no records' rssi-select --where zone=attic --hold-out auto --part test survey
}
