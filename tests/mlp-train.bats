#!/usr/bin/env bats
# regression.bats has the recipes as a whole, and networks.bats the arithmetic.
load common

setup_file() {
    export given=$BATS_FILE_TMPDIR
    cd "$given" || return
    rssi-sim --anchors 12 --points 72 --series 2 --readings 2 | rssi-norm | minmax --shared -o rows
    rssi-sim --anchors 12 --seed 2 --scattered 500 -o test
    mlp-train --epochs 20 rows -o model 2>notes
}

error_of() {
    locate "$@" | loc-eval --json | jq .all.mean
}

@test "mlp-train: the ensemble beats k-NN, and says what to expect beside it" {
    knn-train --validate 0 "$given/rows" -o knn.model
    locate "$given/model" "$given/test" | scores ".all.mean < 0.95 * $(error_of knn.model "$given/test")"
    grep -E 'at unsurveyed points: this model [0-9.]+ m.*; k-NN [0-9.]+ m.*; nearest anchor' "$given/notes"
    conforms "$given/model"
    holds 'map(select(.type == "member")) | [map(.weight), map(.area_weight)] | all(add - 1 | fabs < 1e-5)' \
        <"$given/model"
}

@test "mlp-train: radius, confidence and status are honest on new scans" {
    locate "$given/model" "$given/test" | scores '.radius.coverage > 0.85 and .radius.coverage < 0.98 and
        .confidence.calibration_error < 0.12 and .status.unknown < 0.05 * .scans'
}

@test "mlp-train: a scan that repeats one of the survey gets that one's place" {
    edited 'del(.features) | .rssi[] += 0.5' <"$given/rows" | locate "$given/model" |
        scores '.all.mean < 0.1 and .hits.zone > 0.99'
}

@test "mlp-train: a weaker device, or dead anchors once masked, cost little" {
    local usual
    usual=$(error_of "$given/model" "$given/test")
    edited '.rssi[] -= 6' <"$given/test" | locate "$given/model" |
        scores ".all.mean < 1.15 * $usual and .status.unknown < 0.05 * .scans"
    rssi-select --drop-anchor A2 --drop-anchor A7 "$given/test" |
        locate --ignore A2 --ignore A7 "$given/model" | scores ".all.mean < 1.3 * $usual"
}

@test "mlp-train: most scans from a floor that was not surveyed are unknown" {
    rssi-sim --floors 2 --anchors 24 --points 96 --series 1 --readings 2 | rssi-select --where floor=0 |
        rssi-norm | mlp-train --epochs 1 -o model
    rssi-sim --floors 2 --anchors 24 --seed 2 --scattered 200 | rssi-select --where floor=1 | locate model |
        scores '.status.unknown > 0.5 * .scans'
}

@test "mlp-train: validation holds out whole points, so repeating the scans cannot flatter it" {
    expected() {
        mlp-train --epochs 1 | rssi-info --json | jq '.expected[] | select(.method == "k-NN").mean'
    }
    jq -ne "$(cat "$given"/rows{,,} | expected) > 0.9 * $(expected <"$given/rows")"
}

@test "mlp-train: without validation a fix claims no radius or confidence" {
    mlp-train --epochs 1 --validate 0 "$given/rows" 2>err | locate /dev/stdin "$given/test" |
        holds '.[1:-1] | all(has("radius") or has("confidence") or .status != "ok" | not)'
    [[ ! -s err ]]
    mlp-train --arch classic --epochs 5 --validate 0.5 "$given/rows" | locate /dev/stdin "$given/test" |
        scores '.radius.coverage > 0.8'
}

@test "mlp-train: --epochs and --rate reach the network" {
    losses() {
        mlp-train --arch classic --epochs 4 "$@" "$given/rows" | unpack | jq -c '.history.loss // empty' | sed -n 1p
    }
    losses | jq -e 'length == 4 and .[3] < 0.8 * .[0]'
    losses --rate 1e-9 | jq -e '.[3] > 0.99 * .[0]'
}

@test "mlp-train: bad input and usage get one line" {
    refuses 1 'rssi-norm' mlp-train "$given/test"
    refuses 1 'no scan has a floor' mlp-train --label floor "$given/rows"
    refuses 1 'features' mlp-train <(scans '"x":0,"y":0,"features":[1]' '"x":1,"y":0,"features":[1,2]')
    jq -nc 'range(4097) | {type: "scan", zone: "z\(.)", features: [.]}' | pack >zones
    refuses 1 'more than 4096 zones' mlp-train zones
    refuses 2 'one of ensemble, classic' mlp-train --arch deep "$given/rows"
    refuses 2 'validate' mlp-train --validate 1 "$given/rows"
}
