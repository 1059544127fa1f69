#!/usr/bin/env bats
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    scans '"x":0,"y":0,"zone":"west","rssi":{"a":-40,"b":-80}' \
        '"x":4,"y":0,"zone":"west","rssi":{"a":-50,"b":-70}' \
        '"x":12,"y":6,"zone":"east","rssi":{"a":-80,"b":-40}' | rssi-norm >rows
}

@test "knn-train: answers as a plain inverse-distance k-NN does" {
    rssi-sim --anchors 40 --scattered 150 | rssi-norm | tee known | knn-train -k 4 --validate 0 -o model
    rssi-sim --anchors 40 --scattered 30 --seed 2 | rssi-norm --from model | tee asked | locate model >fixes
    "$PYTHON" - <<'END'
import math, stream
known, asked, fixes = (
    [stream.to_json(r) for r in stream.read_records(open(name, "rb").read())][1:-1]
    for name in ("known", "asked", "fixes")
)
assert len(asked) == len(fixes) == 30
for scan, fix in zip(asked, fixes):
    near = sorted((math.dist(scan["features"], k["features"]), k["x"], k["y"]) for k in known)[:4]
    wanted = [sum(n[i] / n[0] for n in near) / sum(1 / n[0] for n in near) for i in (1, 2)]
    assert math.dist(wanted, (fix["x"], fix["y"])) < 1e-3, (wanted, fix)
END
}

@test "knn-train: a surveyed scan gets its own place, even if k exceeds the survey" {
    knn-train --neighbours 9 --validate 0 rows -o model
    locate model rows | scores '.all.mean < 1e-3 and .hits.zone == 1'
}

@test "knn-train: nearest anchor answers with the listed place of the loudest" {
    printf 'anchor,x,y\na,-1,2\nb,13,7\n' >anchors.csv
    knn-train --anchors anchors.csv --validate 0 rows -o model 2>err
    [[ ! -s err ]]
    scans '"rssi":{"a":-60,"b":-61}' '"rssi":{"a":-62,"b":-61,"other":-20}' | locate model |
        holds '[.[1:-1][] | .x, .y | . * 1000 | round] == [-1000,2000,13000,7000]'
}

@test "knn-train: anchors that are not listed are estimated, and called so" {
    cat rows{,,,,} | knn-train --method nearest --validate 0 -o model 2>err
    grep '2 of 2 anchors are estimated' err
    scans '"rssi":{"a":-50}' '"rssi":{"b":-50}' | locate model | holds '[.[1:-1][].x | round] == [0,12]'
}

@test "knn-train: --label answers with the centre of the label's scans" {
    knn-train -k 1 --label zone --validate 0 rows -o model
    locate model rows | holds '.[1:-1] | map([.zone, .x, .y]) == [["west",2,0],["west",2,0],["east",12,6]]'
}

@test "knn-train: bad usage and input get one line" {
    printf 'anchor,x,y\nother,0,0\n' >anchors.csv
    refuses 2 'is for --method nearest' knn-train --method knn --anchors anchors.csv rows
    refuses 2 'from 1 to 256' knn-train -k 0 rows
    refuses 1 "none of the survey's anchors" knn-train --anchors anchors.csv rows
    refuses 1 'no scan has a floor' knn-train --label floor rows
    scans '"x":'{0,1}',"y":0,"features":[1]' >custom
    refuses 1 'found from readings' knn-train --method nearest custom
}
