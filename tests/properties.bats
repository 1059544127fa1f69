#!/usr/bin/env bats
# What must hold of all stages, on sites drawn from seeds. $SEEDS chooses others.
load common

SEEDS=${SEEDS:-1 2}

# Writes packets and scans from a site whose size depends on the seed.
draw_site() {
    echo "seed $1"
    RANDOM=$1
    rssi-sim --site "$1" --seed "$1" --anchors $((3 + RANDOM % 12)) --floors $((1 + RANDOM % 2)) \
        --powers $((1 + RANDOM % 3)) --points $((9 + RANDOM % 8)) --series 2 \
        --readings $((2 + RANDOM % 3)) --packets -o packets
    rssi-scan packets -o scans
}

# same_from MODEL INPUT STAGE...: each stage's --from gives the records in the file of its name.
same_from() {
    local model=$1 input=$2 stage
    for stage in "${@:3}"; do
        echo "$stage"
        rssi-export "$stage" >fitted
        [[ -s fitted ]]
        "$stage" --from "$model" "$input" | rssi-export | cmp fitted -
        input=$stage
    done
}

@test "--from gives what the fitting run gave" {
    for seed in $SEEDS; do
        draw_site "$seed"
        rssi-scan --window 2.5 packets | tee rssi-scan | rssi-norm | tee rssi-norm | minmax | tee minmax |
            pca | tee pca | knn-train --validate 0 -o model
        same_from model packets rssi-scan rssi-norm minmax pca
        rssi-select --unset zone scans -o unzoned
        rssi2img --white -35 unzoned | tee rssi2img | featx --features pixels | tee featx | pca | tee pca |
            kmeans --zones 3 --seed "$seed" | tee kmeans | knn-train --validate 0 -o model
        same_from model unzoned rssi2img featx pca kmeans
    done
}

@test "the pieces in which bytes come down a pipe change no output" {
    for seed in $SEEDS; do
        draw_site "$seed"
        rssi-norm scans | minmax -o features
        rssi2img scans -o images
        mlp-train --epochs 1 --validate 0 features -o site.model
        cnn-train --epochs 1 --validate 0 --rate 0.01 --label zone images -o zones.model
        locate --belief site.model scans -o fixes
        rssi-export --csv scans -o table
        rssi-export packets -o lines
        head -c -37 scans | cat - scans >torn
        while read -r input command; do
            echo "$command"
            $command <"$input" >whole
            "$PYTHON" -S "$ROOT/tests/tools/pieces.py" "$seed" "$input" | $command | cmp whole -
        done <<'END'
table rssi-import
lines rssi-import
packets rssi-scan
torn rssi-select --salvage
scans rssi-select --hold-out cell --part train
scans rssi-norm --from site.model
scans rssi2img
scans rssi-export --csv
scans rssi-info --json
scans locate --belief site.model
scans locate zones.model
features dedup
scans loc-avg
features pca
features knn-train
images featx --features pixels
fixes loc-track
fixes loc-eval --json
END
    done
}
