#!/usr/bin/env bats
load common

setup_file() {
    export given=$BATS_FILE_TMPDIR
    cd "$given" || return
    rssi-sim --readings 4 -o survey
    rssi-sim --seed 2 --scattered 200 -o test
    regression --recipe classic survey -o classic.model
    quick survey -o default.model
}

quick() {
    regression --epochs 3 --validate 0 "$@"
}

# Always answering with the centre of the simulated site is off by 5.6 m.
learned='.all.mean < 3'

@test "regression: both recipes learn the site, each through its own stages" {
    locate "$given/default.model" "$given/test" | scores "$learned"
    locate "$given/classic.model" "$given/test" | scores "$learned"
    holds '.[0].steps[2:] | map(.stage) == ["rssi-norm","minmax","mlp-train"]' <"$given/default.model"
    holds '(.[0].steps[2:] | map(.stage)) == ["rssi-norm","dedup","loc-avg","minmax","mlp-train"]
        and (map(.network // empty)[0].layers | map(.channels)) == [64,64,2]' <"$given/classic.model"
}

@test "regression: the same seed gives the same bytes with any number of threads" {
    RSSIKIT_THREADS=1 regression --epochs 1 "$given/survey" >one
    RSSIKIT_THREADS=3 regression --epochs 1 <"$given/survey" | cmp - one
    RSSIKIT_THREADS=3 regression --recipe classic "$given/survey" | cmp - "$given/classic.model"
    regression --recipe classic --seed 2 "$given/survey" | locate /dev/stdin "$given/test" | rssi-export >other
    run -1 cmp other <(locate "$given/classic.model" "$given/test" | rssi-export)
}

@test "regression: pixels and northings are as accurate as metres, and fixes stay in them" {
    local metres change
    metres=$(locate "$given/default.model" "$given/test" | loc-eval --json | jq .all.mean)
    for change in '.x *= 50 | .y *= 50' '.x = .x * 50 - 7600 | .y = .y * 50 + 4864900'; do
        edited "$change" <"$given/survey" >survey
        edited "$change" <"$given/test" >trial
        quick --metres-per-unit 0.02 survey -o model
        locate model trial | scores "(.all.mean / $metres - 1 | fabs) < 0.03"
    done
    quick survey | locate /dev/stdin trial | scores "(.all.mean / 50 / $metres - 1 | fabs) < 0.03"
    regression --recipe classic --metres-per-unit 0.02 survey | locate /dev/stdin trial | scores "$learned"
}

@test "regression: z and floors are learned when the survey has them" {
    local recipe
    rssi-sim --floors 2 --anchors 12 --series 1 --readings 4 | edited '.z = 3 * .floor' >survey
    rssi-sim --floors 2 --anchors 12 --seed 2 --scattered 100 | edited '.z = 3 * .floor' >trial
    for recipe in '--epochs=5' '--recipe=classic'; do
        regression --validate 0 $recipe survey | locate /dev/stdin trial >fixes
        scores '.hits.floor > 0.85' <fixes
        holds '.[1:-1] | map(.z - .truth.z | fabs) | add / length < 0.8' <fixes
    done
    locate "$given/default.model" "$given/test" | holds '.[1] | has("z") or has("floor") | not'
}

@test "regression: rooms without coordinates give rooms" {
    edited '{type, t, zone, rssi}' <"$given/survey" >rooms
    regression --epochs 2 rooms | locate /dev/stdin "$given/test" >fixes
    scores '.hits.zone > 0.7' <fixes
    holds '.[1:-1] | all(.confidence > 0 and (has("x") | not))' <fixes
    regression --recipe classic rooms | locate /dev/stdin "$given/test" | scores '.hits.zone > 0.6'
}

@test "regression: packets, several powers and several files are taken" {
    rssi-sim --packets --powers 2 --series 1 --readings 3 -o first
    rssi-sim --packets --powers 2 --series 1 --readings 3 --seed 2 -o second
    quick first second -o model
    rssi-sim --powers 2 --scattered 100 --seed 3 | locate model | scores "$learned"
    rssi-select --set power=9 "$given/test" | locate model 2>err | scores '.answered.count == 0'
    grep 'the survey lacks their power' err
}

@test "regression: odd but sensible chains work" {
    local chain
    for chain in 'rssi-norm | minmax | pca | mlp-train --epochs 3' 'rssi-norm | mlp-train --epochs 3' \
        'loc-avg | dedup | rssi-norm | pca | minmax | mlp-train --arch classic' \
        'rssi-norm | minmax | minmax --shared | rssi-norm | knn-train' \
        'rssi-norm | loc-avg --strongest 5 | pca --components 3 | knn-train'; do
        bash -o pipefail -c "$chain --validate 0" <"$given/survey" >model
        holds 'map(select(.type == "input"))[0].custom == false' <model
        locate model "$given/test" | scores "$learned"
    done
}

@test "regression: clustered zones are learned, and are the truth that locate gives" {
    edited 'del(.zone)' <"$given/survey" | rssi-norm | minmax | kmeans --zones 3 | tee zoned |
        mlp-train --epochs 3 --validate 0 --label zone -o model
    cmp <(rssi-export zoned | jq .zone) <(locate model "$given/survey" | rssi-export | jq .truth.zone)
    locate model "$given/test" | scores '.hits.zone > 0.7'
}

@test "regression: a bad survey gets one line, and the old model stays" {
    local recipe
    echo old >model
    echo 'x,y,A1' >table.csv
    edited '{type, rssi}' <"$given/test" >unlabelled
    rssi-select --where point=P1 "$given/survey" >one-point
    scans '"x":0,"y":0,"rssi":{"a":-50}' '"x":NaN,"y":1,"rssi":{"a":-60}' >nan
    locate "$given/classic.model" "$given/test" >fixes
    for recipe in --recipe={default,classic}; do
        refuses 1 'not an rssikit stream; convert it' regression "$recipe" -o model table.csv
        refuses 1 'label the survey' regression "$recipe" -o model unlabelled
        refuses 1 'one point only' regression "$recipe" -o model one-point
        refuses 1 'record 2: x is nan' regression "$recipe" -o model nan
        refuses 1 'this is a fix' regression "$recipe" -o model fixes
        refuses 1 'is empty' regression "$recipe" -o model /dev/null
        refuses 1 'missing: No such file' regression "$recipe" -o model missing
    done
    [[ $(echo model*) == model && $(<model) == old ]]
}

@test "regression: bad usage has status 2 and one line, also from a stage inside" {
    refuses 2 'one of default, classic' regression --recipe best "$given/survey"
    refuses 2 'are for --recipe classic' regression --threshold 2 "$given/survey"
    refuses 2 'epochs takes a whole number' regression --epochs many "$given/survey"
    refuses 2 'threshold takes a number' regression --recipe classic --threshold -1 "$given/survey"
    refuses 2 'needs a value' regression -o
}

@test "regression: finds its stages whatever PATH and the directory are" {
    [[ $BUILD == "$ROOT/build" ]] || skip 'the stages are not in build/bin'
    ln -s "$ROOT/pipelines/regression" link
    env -i PATH=/usr/bin:/bin ./link --recipe classic "$given/survey" | cmp - "$given/classic.model"
}
