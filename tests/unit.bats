#!/usr/bin/env bats
load common

@test "every unit program passes" {
    local source name failed=0
    for source in "$ROOT"/tests/unit/*.c; do
        name=$(basename "$source" .c)
        "$BUILD/tests/unit/$name" || { echo "$name failed" && failed=1; }
    done
    ((failed == 0))
}
