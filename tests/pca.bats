#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's variables
load common
load images

matches_sklearn() {
    cloud "$(reference "$1" cloud)" >rows
    pca --components 4 rows | holds '
        def gap($wanted): [., $wanted] | transpose |
            (map(pow(.[0] - .[1]; 2)) | add) / (map(.[1] * .[1]) | add) | sqrt;
        (.[0].steps[-1].fitted.variances | gap($variances) < 1e-5) and
        ([.[-6:-1][].features[]] | gap($rows) < 1e-4)' \
        --argjson variances "$(reference "$1" variances)" --argjson rows "$(reference "$1" last_rows)"
    pca --variance 0.97 rows |
        holds '(.[1].features | length) == $count' --argjson count "$(reference "$1" count_for_97)"
}

@test "pca: many short rows give scikit-learn's components" {
    matches_sklearn long
}

@test "pca: so do a few long rows" {
    matches_sklearn wide
}

@test "pca: so does a table that is large both ways" {
    matches_sklearn large
}

@test "pca: 25,088 features need no square of that side" {
    not_sanitized 'limits the address space'
    cloud walks 20 25088 >rows
    (ulimit -v 1000000 && RSSIKIT_THREADS=2 pca --components 3 rows >out)
    holds 'map(.features // empty | length) == [range(20) | 3]' <out
}

@test "pca: records keep their order and fields, and a row does not depend on its batch" {
    made 'range(450) | {type: "scan", rssi: {}, x: ., y: 0, features: [sin, cos, . % 7], mine: .},
        (select(. % 200 == 7) | {type: "tick", t: .})' >rows
    pca --components 2 rows >fitted
    holds '.[1:-1] | map(.mine // -.t) == [range(450) | ., (select(. % 200 == 7) | -.)]' <fitted
    mlp-train --arch classic --epochs 1 --validate 0 fitted -o model
    pca --from model rows | unpack | sed 1d | cmp - <(unpack <fitted | sed 1d)
    rssi-select --where x=301 rows >one
    pca --from model one | tee out | unpack | grep '"mine"' | cmp - <(unpack <fitted | grep '"mine": 301')
    conforms <out
    unpack <one | grep '"mine"' | pack >open
    answers_live scan open pca --from model
}

@test "pca: bad input gets one line" {
    made '[1, 2], [2, 5], [4, 1] | {type: "scan", rssi: {}, features: .}' >rows
    refuses 1 'at most 2 components' pca --components 3 rows
    made '[1, 2], [1, 2] | {type: "scan", rssi: {}, features: .}' >same
    refuses 1 'same features' pca same
    made '[1, 2] | {type: "scan", rssi: {}, features: .}' >one
    refuses 1 'same features' pca one
    made '[1, 2], [1] | {type: "scan", rssi: {}, features: .}' >ragged
    refuses 1 'record 2: a scan has 1 features where 2' pca ragged
    made '[3e38, 1], [-3e38, 2] | {type: "scan", rssi: {}, features: .}' >huge
    refuses 1 'too large' pca huge
    made '{type: "scan", rssi: {a: -50}}' >raw
    refuses 1 'no features' pca raw
    made '{type: "tick", t: 1}' >ticks
    refuses 1 'no scans' pca ticks
    refuses 2 'from the model' pca --from model --components 1 rows
}
