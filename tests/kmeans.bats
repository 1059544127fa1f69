#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's variables
load common
load images

# inertia_within NAME SHARE: the inertia of the zones as written is that near to scikit-learn's.
inertia_within() {
    cloud "$(reference "$1" cloud)" | kmeans --zones "$(reference "$1" k)" | holds '
        (.[1:-1] | group_by(.zone) | [.[] | map(.features) | transpose[] |
            (add / length) as $mean | .[] | pow(. - $mean; 2)] | add) as $inertia |
        ($inertia / $wanted - 1 | fabs) < $share and
        (.[0].steps[-1].fitted.inertia / $inertia - 1 | fabs) < 1e-5' \
        --argjson wanted "$(reference "$1" inertia)" --argjson share "$2"
}

# Four points on a line. One scan of the first strays to the far end.
strays() {
    made '["a", 0], ["a", 0], ["a", 0], ["a", 10], ["b", 1], ["c", 10], ["d", 11] |
        {type: "scan", rssi: {}, point: .[0], zone: "mine", features: [.[1]]}'
}

@test "kmeans: reaches scikit-learn's inertia" {
    inertia_within apart 1e-5
    inertia_within smeared 5e-3
}

@test "kmeans: cross-validation parts every blob, with at most one zone to spare" {
    for count in 3 7; do
        cloud blobs 140 8 $count | kmeans | holds '.[0].steps[-1].fitted.choice.k == [range(2; 17)] and
            (.[1:-1] | to_entries | group_by(.value.zone) | length <= $count + 1 and
                all(map(.key % $count) | unique | length == 1))' --argjson count $count
    done
}

@test "kmeans: no zone is empty, though most rows are alike" {
    made '(range(50) | 0), 1, 2, 300 | {type: "scan", rssi: {}, features: [.]}' >rows
    kmeans --zones 4 --restarts 1 rows | holds 'map(.zone // empty) | unique | length == 4'
    refuses 1 'too few scans differ' kmeans --zones 5 rows
}

@test "kmeans: a point stays in one zone, unless --by scan, and the user's zones are kept" {
    strays | kmeans --zones 2 >out 2>notes
    conforms <out
    holds '.[1:-1] | map(.zone[1:]) == ["1", "1", "1", "1", "1", "2", "2"] and all(.given_zone == "mine")' <out
    grep -q '7 scans had a zone of your own' notes
    kmeans --zones 2 --by scan out |
        holds '.[1:-1] | map(.zone[1:]) == ["1", "1", "1", "2", "1", "2", "2"] and all(.given_zone == "mine")'
}

@test "kmeans: --from repeats the fitting run, and the threads change nothing" {
    rssi-sim --points 12 --readings 4 | rssi2img | featx --features pixels >rows
    RSSIKIT_THREADS=1 kmeans rows >fitted
    RSSIKIT_THREADS=3 kmeans rows | cmp - fitted
    cnn-train --epochs 1 --rate 0.01 --validate 0 fitted -o model
    kmeans --from model rows | unpack | sed 1d | cmp - <(unpack <fitted | sed 1d)
    rssi-select --unset point --unset x --unset y rows | kmeans --from model |
        holds 'map(.zone // empty) | length == 36 and (unique | length > 1)'
}

@test "kmeans: bad input gets one line" {
    strays >rows
    refuses 1 '8 zones are more than the 7 images' kmeans --zones 8 rows
    refuses 1 '5 zones are more than the 4 survey points' kmeans --zones 5 rows
    rssi-select --where point=a --where point=b rows >two
    refuses 1 'too few to choose' kmeans two
    made '{type: "scan", rssi: {a: -50}}' >raw
    refuses 1 'no features' kmeans --zones 1 raw
    made 'range(9) | {type: "scan", rssi: {}, features: [1]}' >same
    refuses 1 'too few scans differ' kmeans same
    refuses 2 'from the model' kmeans --from model --zones 2 rows
}
