#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets site and job; jq has its own variables
load common
load live

setup_file() {
    train_site
}

@test "replay: packets, their scans and a shuffled copy give the fixes of locate" {
    rssi-scan "$site/walk" | tee scans | locate "$site/model" | body >wanted
    replay "$site/model" "$site/walk" -o out
    conforms <out
    body <out | cmp - wanted
    replay "$site/model" <scans | body | cmp - wanted
    unpack <"$site/walk" | jq -sc 'map(select(.anchor)) | sort_by(.anchor)[]' | pack |
        replay "$site/model" | holds 'map(select(.status).t) == ($wanted | map(select(.status).t))' \
        --slurpfile wanted wanted
}

@test "replay: --track, --smooth and --ignore reach their stages" {
    anchor=$(rssi-info --list anchor "$site/walk" | cut -f 2 | sed -n 1p)
    rssi-scan "$site/walk" | locate --belief --ignore "$anchor" "$site/model" >fixes
    replay --track --ignore "$anchor" "$site/model" "$site/walk" | body | cmp - <(loc-track fixes | body)
    replay --smooth --ignore "$anchor" "$site/model" "$site/walk" | body | cmp - <(loc-track --smooth fixes | body)
}

@test "replay: --device picks one, --away reports it gone, and --interval stands in for times" {
    rssi-select --set device=tag --until +5 "$site/walk" -o first
    rssi-select --set device=other "$site/walk" -o second
    replay --device tag "$site/model" first second | holds 'map(.device // empty) | unique == ["tag"]'
    replay --track --away 10 "$site/model" first second |
        holds 'map(select(.status == "away").device) == ["tag"]'
    rssi-scan first | rssi-select --unset t -o untimed
    refuses 1 'give --interval' replay --track "$site/model" untimed
    replay --track --interval 1 "$site/model" untimed | conforms
}

@test "replay: --pace holds each fix until it is due, and changes none" {
    replay --pace 200 "$site/model" "$site/walk" | body | cmp - <(replay "$site/model" "$site/walk" | body)
    rssi-scan "$site/walk" -o scans
    start replay --pace 0.001 "$site/model" scans >out
    eventually has 1 status out
    holds 'map(select(.status)) | length == 1 and all(.type != "end")' <out
}

@test "replay: a model with a custom stage needs --through" {
    cat >halve <<'END'
#!/usr/bin/env bash
"$PYTHON" "$ROOT/tests/tools/stream.py" unpack | jq -c 'if .features then .features[] /= 2 else . end' |
    "$PYTHON" "$ROOT/tests/tools/stream.py" pack
END
    chmod +x halve
    rssi-norm "$site/survey" | minmax | ./halve | mlp-train --epochs 2 --validate 0 -o custom
    refuses 1 'through' replay custom "$site/walk"
    rssi-scan "$site/walk" | rssi-norm --from custom | minmax --from custom | ./halve | locate custom | body >wanted
    replay --through ./halve custom "$site/walk" | body | cmp - wanted
}

@test "replay: on a terminal it writes JSON lines" {
    script -qec "replay '$site/model' '$site/walk'" /dev/null </dev/null | tr -d '\r' |
        jq -se 'length >= 40 and all(.type == "fix")'
}

@test "replay: a cut recording, a missing model and bad usage get one line, and spare -o" {
    head -c 3000 "$site/walk" >in
    echo precious >out
    refuses 1 'rssi-select --salvage' replay --track -o out "$site/model" in
    [[ $(<out) == precious ]]
    refuses 1 'absent' replay absent in
    refuses 2 'name a model' replay
    refuses 2 'needs --track' replay --away 5 "$site/model" in
    refuses 2 'cannot keep --pace' replay --smooth --pace 1 "$site/model" in
    refuses 2 'pace' replay --pace fast "$site/model" in
}
