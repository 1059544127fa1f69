#!/usr/bin/env bats
# Streams and models of every format version, as versions/make wrote them, must keep their meaning.
# shellcheck disable=SC2016 # jq has its own variables
load common

# The fixes on stdin are those of the file, but for the rounding of another processor.
same_fixes() {
    holds 'def answers: map(select(.type == "fix"));
        (answers | length > 0) and ([answers, ($saved | answers)] | transpose | all(
            (map([.status, .zone, .truth]) | unique | length == 1) and
            (map([.x, .y, .radius, .confidence | . // 0]) | transpose | all(.[0] - .[1] | fabs < 0.01))))' \
        --slurpfile saved <(unpack <"$1")
}

@test "versions: each sample model gives the fixes that it gave" {
    local model
    for model in "$ROOT"/tests/versions/*/*.model; do
        echo "$model"
        rssi-info "$model" >/dev/null
        locate "$model" "${model%/*}/scans.rssi" | same_fixes "${model%.model}.fixes"
    done
}

@test "versions: each sample stream is read whole" {
    local version stream
    for version in "$ROOT"/tests/versions/*/; do
        for stream in "$version"*.{rssi,fixes}; do
            [[ $(rssi-export "$stream" | wc -l) == $(unpack <"$stream" | grep -Ec '^\{"type": "(packet|scan|fix)"') ]]
        done
        replay "$version/default.model" "$version/packets.rssi" | same_fixes "$version/packets.fixes"
        loc-track "$version/belief.rssi" | conforms
    done
}

@test "versions: the version that is written today has its samples" {
    [[ -d $ROOT/tests/versions/$(rssi-sim --series 1 | unpack | jq -s '.[0].version') ]]
}
