#!/usr/bin/env bats
# The network library against PyTorch and fastai. tests/reference/{networks,valley}.py made the
# fixtures; tests/unit/layers.c has the finite-difference checks.
load common

# gaps NAME: how far each part of a run is from PyTorch's. A tensor's gap is relative to its length.
# That needs a floor for batch norm's means, some of which are zero but for rounding.
gaps() {
    network-case run "$1" | unpack |
        jq --arg name "$1" --slurpfile runs "$ROOT/tests/reference/networks.json" '
            def gap: transpose | map(.[0] - .[1] | fabs) | max;
            def relative_gap($floor): transpose | map(gap / fmax(.[1][0]; $floor)) | max;
            [., ($runs[] | select(.name == $name))] | {
                parameters: map(.parameters),
                losses: (map(.losses) | gap),
                gradients: (map(.gradients) | relative_gap(0)),
                forward: (map(.output + .statistics + .predicted) | relative_gap(0.01))}' | tee /dev/stderr
}

@test "networks: the classic MLP takes PyTorch's first ten steps" {
    gaps mlp | jq -e '.parameters == [5762, 5762] and ([.losses, .gradients, .forward] | max < 1e-5)'
}

@test "networks: so do sparse input, two losses, soft targets, AdamW and the one-cycle schedule" {
    gaps two-heads | jq -e '.parameters == [14104, 14104] and
        ([.losses, .gradients, .forward] | max < 2e-5)'
}

@test "networks: the classic CNN has PyTorch's outputs, statistics, gradients and losses" {
    gaps cnn | jq -e '.parameters == [1169110, 1169110] and .forward < 2e-4 and
        .gradients < 2e-2 and .losses < 2e-3'
}

@test "networks: with no corners to round across, its gradients agree far more closely" {
    gaps smooth-cnn | jq -e '.forward < 2e-4 and .gradients < 2e-4 and .losses < 1e-4'
}

@test "networks: training gives the same bytes on any number of threads" {
    not_sanitized 'the other tests run the same code'
    RSSIKIT_THREADS=1 network-case run cnn >one
    RSSIKIT_THREADS=3 network-case run cnn | cmp - one
}

@test "networks: the valley rule gives fastai's answers" {
    local -a curve
    jq -r '[.index, .losses[]] | join(" ")' "$ROOT/tests/reference/valley.json" >curves
    [[ $(wc -l <curves) == 10 ]]
    while read -ra curve; do
        [[ $(network-case valley "${curve[@]:1}") == "${curve[0]}" ]]
    done <curves
}
