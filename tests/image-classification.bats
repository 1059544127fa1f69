#!/usr/bin/env bats
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RSSIKIT_WEIGHTS=$PWD
}

score() { # MODEL FILE TEST
    locate "$1" "$2" | loc-eval --json | jq -c '{scans, hits, mean: .all.mean}' | tee /dev/stderr | jq -e "$3"
}

@test "image-classification: finds the six simulated rooms from packets, and names them later" {
    rssi-sim --powers 3 --packets | image-classification --features pixels --epochs 40 --validate 0 -o model
    holds '.[] | select(.type == "classes").classes | length == 6' <model
    score model <(rssi-sim --powers 3 --seed 2) '.scans == 108 and .hits.zone > 0.95 and .mean < 2.2'
}

@test "image-classification: the model neither holds nor needs the extractor's weights" {
    rssi-sim --points 3 --series 1 >survey
    "$PYTHON" "$ROOT/tests/tools/seeded_weights.py" densenet121 weights 1
    image-classification --features densenet121 --weights weights --zones 2 --epochs 2 survey -o model
    rm weights
    locate model survey | holds 'map(.zone // empty) | length == 3'
    (($(wc -c <model) < 1000000))
}

@test "image-classification: --label skips the clustering, and --power reaches the model" {
    rssi-sim --points 6 --powers 3 >survey
    image-classification --label zone --power 4 --epochs 60 --validate 0 survey -o model
    holds '.[0].steps | map(.stage)[1:] == ["rssi-scan", "rssi2img", "cnn-train"] and .[2].fitted.powers == [4]' <model
    locate model survey | holds 'map(.zone // empty) | length == 18 and index("hall")'
}

@test "image-classification: the classic recipe clusters each image and trains the classic network" {
    rssi-sim --points 2 --series 1 | image-classification --recipe classic --features pixels --zones 2 \
        --epochs 1 --rate 1e-4 | holds '.[0].steps[-2].options.by == "scan" and .[1].arch == "classic"'
}

@test "image-classification: a failure anywhere gets one line and no model" {
    rssi-sim --points 4 --series 1 | rssi-select --unset zone >survey
    refuses 1 'run fetch-weights vgg19' image-classification survey -o model
    refuses 1 'not a safetensors file' image-classification --weights survey survey -o model
    refuses 1 'more than the 4 images' image-classification --features pixels --zones 5 survey -o model
    refuses 1 'a single class' image-classification --features pixels --zones 1 survey -o model
    refuses 1 'nowhere' image-classification --features pixels nowhere -o model
    refuses 2 'no use with --label point' image-classification --label point --zones 3 survey -o model
    refuses 2 'zones' image-classification --features pixels --zones many survey -o model
    [[ ! -e model ]]
}

@test "image-classification: 95% of the points and of the six zones of ble-uclm3" {
    need_datasets
    not_sanitized 'the simulated site runs the same code'
    rssi-import "$DATASETS/ble-uclm3/train.csv" -o survey
    rssi-import "$DATASETS/ble-uclm3/test.csv" -o later
    image-classification --label point survey -o points
    score points later '.scans == 56 and .hits.point >= 0.95'
    image-classification --features pixels --zones 6 survey -o zones
    score zones later '.hits.zone >= 0.95'
}

@test "image-classification: answers every series of ble-geotec, where most packets are lost" {
    need_datasets
    rssi-import "$DATASETS/ble-geotec/train.csv" |
        image-classification --features pixels --epochs 30 --validate 0 -o model
    score model <(rssi-import "$DATASETS/ble-geotec/test.csv") '.scans == 20 and .hits.zone'
}
