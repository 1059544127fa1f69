#!/usr/bin/env bats
load common

rows() {
    printf '{"type":"scan","rssi":{},"features":%s}\n' "$@" | pack
}

@test "minmax: columns span 0 to 1, and a constant one is 0" {
    rows '[10,5,-2]' '[20,5,0]' '[50,5,6]' | minmax >out
    conforms <out
    holds 'map(.features // empty) == [[0,0,0],[0.25,0,0.25],[1,0,1]]' <out
}

@test "minmax: --shared uses one range" {
    rows '[0,2]' '[4,8]' | minmax --shared | holds 'map(.features // empty) == [[0,0.25],[0.5,1]]'
}

@test "minmax: bad features get one line" {
    rows '[1,2]' '[1]' >ragged
    refuses 1 'record 2: a scan has 1 features where 2' minmax ragged
    rows '[1,NaN]' >nan
    refuses 1 'NaN' minmax nan
    echo '{"type":"scan","rssi":{"a":-50}}' | pack >raw
    refuses 1 'put rssi-norm' minmax raw
}

@test "minmax: equals scikit-learn's MinMaxScaler, on the fitted rows and on new ones" {
    local part
    for part in fitted fresh; do
        jq -c '. + {type: "scan", x: input_line_number, y: 0}' "$ROOT/tests/reference/minmax.json" |
            grep "$part" | pack >"$part.rssi"
    done
    minmax fitted.rssi | tee out | knn-train --validate 0 -o model
    minmax --from model fresh.rssi >>out
    holds '[.[] | select(.wanted) | [.features, .wanted] | transpose[]]
        | length == 17 * 6 and all((.[0] - .[1] | fabs) <= 1e-6 * (.[1] | fabs) + 2e-7)' <out
}
