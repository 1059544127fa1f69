#!/usr/bin/env bats
# The Python stage of rssikit-stream(5), taken from the page.
load common
load live

setup_file() {
    export given=$BATS_FILE_TMPDIR
    cd "$given" || return
    split_examples "$ROOT/man/rssikit-stream.5"
    bash -e example-01.sh
    rssi-sim --readings 4 -o survey
    rssi-sim --seed 2 --scattered 200 -o test
    RSSIKIT_STAGES=$given/stages regression --epochs 5 survey -o model 2>said
    rssi-norm --from model test -o rows
}

@test "custom stage: swapped in for minmax, it trains, and the trainer and the model say so" {
    grep 'custom stage.*not used or augmented' "$given/said"
    holds 'map(select(.type == "input"))[0].custom' <"$given/model"
    "$given/stages/minmax" <"$given/rows" | locate "$given/model" | scores '.all.mean < 3'
}

@test "custom stage: locate refuses raw scans, and the way that it prints works" {
    cp "$given/model" M
    refuses 1 "run 'rssi-norm --from M \| my-stage \| locate M'.*--through" locate M "$given/test"
    ln -s "$given/stages/minmax" my-stage
    PATH=$PWD:$PATH bash -c "$(cut -d "'" -f 2 refused.err)" <"$given/test" | rssi-export >fixes
    [[ $(wc -l <fixes) == 200 ]]
    replay --through ./my-stage M "$given/test" | rssi-export | cmp - fixes
    refuses 1 'skipped the custom stage' locate M "$given/rows"
}

@test "custom stage: one that only copies the features leaves the model an ordinary one" {
    rssi-norm "$given/survey" | minmax | unpack | pack | knn-train --validate 0 -o model
    locate model "$given/test" | scores '.all.mean < 3'
}

@test "custom stage: one between known steps is noticed" {
    rssi-norm "$given/survey" | "$given/stages/minmax" | minmax | knn-train --validate 0 -o model
    refuses 1 'custom stage' locate model "$given/test"
    "$given/stages/minmax" <"$given/rows" | minmax --from model | locate model | scores '.all.mean < 3'
}

@test "custom stage: its failure travels down the pipe, even without a head" {
    scans '"x":'{0,1,2}',"y":0,"rssi":{},"features":{"bin":"00002042"}' >whole
    head -c -1 whole >torn
    { cat whole && scans '"rssi":{}'; } >featureless
    for input in torn featureless; do
        refuses 1 'torn|KeyError' "$given/stages/minmax" <$input
        mv refused.out marked
        refuses 1 'marked its output as failed' knn-train marked
    done
}

@test "custom stage: it passes a live record on at once" {
    mkfifo in
    exec 5<>in
    start "$given/stages/minmax" <in >out 5>&-
    scans '"features":{"bin":"00004842"}' >&5
    eventually has 1 features out
    holds '.[0].features == [0.25]' <out
}
