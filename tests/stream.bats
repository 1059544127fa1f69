#!/usr/bin/env bats
# The contract of rssikit-stream(5), which every stage keeps.
# shellcheck disable=SC2154 # start sets job
load common
load live

setup_file() {
    export given=$BATS_FILE_TMPDIR
    cd "$given" || return
    rssi-sim --series 2 --readings 4 --points 12 -o survey
    rssi-norm survey | minmax | tee rows | knn-train -o model
    locate model survey -o fixes
    rssi2img --readings 4 survey -o images
    rssi-export --csv survey -o table
}

# An input and a command on each line: every stage that reads a file.
uses() {
    cat <<END
survey rssi-scan
survey rssi-select
survey rssi-norm
survey dedup --threshold 0
survey loc-avg
survey rssi2img --readings 4
survey locate $given/model
rows minmax
rows pca
rows kmeans --by scan --zones 2
images featx --features pixels
fixes loc-track
rows knn-train --validate 0
rows mlp-train --arch classic --epochs 1
images cnn-train --epochs 1 --rate 0.01 --validate 0
fixes loc-eval
fixes loc-plot cdf --format svg
survey rssi-info
survey rssi-export
END
}

filters() {
    uses | sed '/knn-train/,$d'
}

# Runs a command with a terminal as its stdin (0) or stdout (1).
on_terminal() {
    "$PYTHON" -c 'import os, subprocess, sys
_, terminal = os.openpty()
sys.exit(subprocess.call(sys.argv[2:], **{("stdin", "stdout")[int(sys.argv[1])]: terminal}))' "$@"
}

# The process has the pipe ./in open, and sleeps.
awaits_input() {
    [[ $(readlink /proc/"$1"/fd/*) == *"$PWD/in"* && $(cut -d ' ' -f 3 /proc/"$1"/stat) == S ]]
}

@test "stream: every stage's output fits the schemas, and is the same on a second run" {
    local input command
    while read -r input command; do
        $command "$given/$input" >"${command%% *}.out"
        $command <"$given/$input" | cmp - "${command%% *}.out"
    done < <(uses | sed '/loc-eval/,$d')
    rssi-import "$given/table" >import.out
    rssi-sim --packets --walk 3 >sim.out
    mlp-train --epochs 1 "$given/rows" >ensemble.out
    knn-train --method nearest kmeans.out >nearest.out
    locate --belief ensemble.out "$given/survey" >belief.out
    conforms ./*.out
}

@test "stream: every stage has --help and --version, and status 2 for bad usage" {
    local command
    for command in $(basename -s .c "$ROOT"/filters/*.c); do
        [[ $($command --help) == "Usage: $command "* && $($command --version) == "$command (rssikit) "* ]]
        refuses 2 "^$command: unknown option --bogus; see $command --help" "$command" --bogus
    done
}

@test "stream: unknown fields and types pass through every filter untouched" {
    local input command
    for input in survey rows images fixes; do
        unpack <"$given/$input" | jq -c 'if .type == "end" then {type: "note", x: "?", rssi: [1]}, .
            else .mine = {a: [1.5, null, "é", {bin: "00c1"}]} end' | pack >$input
    done
    while read -r input command; do
        $command "$input" >"${command%% *}.out"
    done < <(filters)
    # shellcheck disable=SC2016 # jq's variable
    cat ./*.out | holds 'map(select(.type == "note")) == [range($count) | {type: "note", x: "?", rssi: [1]}]
        and (map(select(IN(.type; "head", "scan", "fix") and .status != "away") | .mine) | unique)
            == [{a: [1.5, null, "é", {bin: "00c1"}]}]' --argjson count "$(filters | wc -l)"
}

@test "stream: cut at any byte, it makes the trainer fail and leaves the old model" {
    printf '%s\n' '{"type":"head","version":1}' '{"type":"scan","x":0.5,"y":0,"rssi":{"a":-50},"features":[1]}' \
        '{"type":"scan","x":4,"y":0,"features":{"bin":"00000040"}}' \
        '{"type":"scan","x":9,"y":0,"features":[3]}' '{"type":"end"}' | pack >whole
    mlp-train --arch classic whole -o model
    cp model old
    "$PYTHON" - <<'END'
import subprocess
whole = open("whole", "rb").read()
for size in range(len(whole)):
    run = subprocess.run(["mlp-train", "-o", "model"], input=whole[:size], capture_output=True)
    assert run.returncode == 1 and run.stderr.count(b"\n") == 1, (size, run)
END
    cmp model old
    [[ $(echo model*) == model ]]
}

@test "stream: every stage refuses one without its end, and writes no end and no file" {
    local input command
    echo old >out
    while read -r input command; do
        head -c -10 "$given/$input" >unended
        # shellcheck disable=SC2086 # a command and its options
        refuses 1 'stops without its end.*--salvage' $command -o out unended
    done < <(uses)
    [[ $(echo out*) == out && $(<out) == old ]]
    rssi-sim | head -c -10 >unended
    run -1 bash +o pipefail -c 'dedup unended | rssi-select | rssi-norm | knn-train -o out'
    [[ $(<out) == old ]]
}

@test "stream: a stage killed in mid-pipe makes the trainer fail" {
    echo old >model
    mkfifo in between
    exec 5<>in
    start bash -c 'tee passed <between | knn-train -o model; echo $? >status' 5>&-
    start dedup --threshold 0 in -o between 5>&-
    head -c -10 "$given/rows" >&5
    eventually has 96 features passed
    kill -KILL "$job"
    eventually test -s status
    [[ $(<status) == 1 && $(echo model*) == model && $(<model) == old ]]
}

@test "stream: a full disk is an error, and the old file stays" {
    local input command
    while read -r input command; do
        refuses 1 'cannot write.*No space left' bash -o pipefail -c \
            "$command $given/$input 2>&1 >/dev/full | tail -n 1 >&2"
    done < <(uses && echo table rssi-import)
    echo old >model
    refuses 1 'cannot write model: File too large' bash -c "ulimit -f 1; knn-train --validate 0 $given/rows -o model"
    [[ $(echo model*) == model && $(<model) == old ]]
}

@test "stream: -o may name the input, keeps a file's mode, and follows a link" {
    install -m 600 "$given/survey" private
    ln -s private link
    rssi-norm link -o link
    [[ -L link && $(stat -c %a private) == 600 ]]
    rssi-norm "$given/survey" | cmp - private
    refuses 1 'cannot write no/where: No such file' dedup private -o no/where
}

@test "stream: broken framing and wrong types get one line with the place" {
    local head='{"type":"head","version":1,"steps":[]}' scan='{"type":"scan","rssi":{}}' pattern records
    while IFS='|' read -r pattern records; do
        tr ' ' '\n' <<<"$records" | pack >in
        refuses 1 "^dedup: in.*$pattern" dedup in
    done <<END
is empty|
a new head comes before|$head $scan $head $scan {"type":"end"}
record 2: an end with no head|$scan {"type":"end"}
version 2 is newer|{"type":"head","version":2}
record 2: .*not a MessagePack map|$scan [1]
has no type|{"x":1}
x has the wrong type|{"type":"scan","rssi":{},"x":"1","y":2}
only one of x and y|{"type":"scan","rssi":{},"x":1}
y is inf|{"type":"scan","rssi":{},"x":1,"y":Infinity}
floor is 1.5|{"type":"scan","rssi":{},"floor":1.5}
rssi has the wrong type|{"type":"scan","rssi":{"a":"loud"}}
features has the wrong type|{"type":"scan","features":{"bin":"000000"}}
anchor has the wrong type|{"type":"packet","rssi":-50}
END
}

@test "stream: the limits hold, and more is refused" {
    "$PYTHON" - <<'END'
import msgpack
def write(name, **fields):
    open(name, "wb").write(msgpack.packb({"type": "scan", "rssi": {}} | fields))
nested = []
for _ in range(14):
    nested = [nested]
write("deep", mine=nested)
write("too-deep", mine=[nested])
write("long-head", type="head", version=1, mine=[0] * 4000000)
write("wide", rssi={str(i): -50 for i in range(65536)})
write("too-wide", rssi={str(i): -50 for i in range(65537)})
END
    dedup deep wide >/dev/null
    refuses 1 'limit of 16 levels' dedup too-deep
    refuses 1 'limit of 4000000 values' dedup long-head
    refuses 1 'limit of 65536 anchors' dedup too-wide
    printf '\x81\xa1a\xc6\x04\x00\x00\x00' >large-bin
    printf '\x81\xa1a\xdd\xff\xff\xff\xff' >large-array
    refuses 1 'limit of 64 MiB' dedup large-bin
    refuses 1 'limit of 64 MiB' dedup large-array
}

@test "stream: cat joins streams with the same fitted steps and scale, and no others" {
    rssi-sim --seed 2 --scattered 5 -o other
    cat "$given/survey" other | rssi-select | holds 'length == 96 + 5 + 2'
    rssi-norm --from "$given/model" other | minmax --from "$given/model" >alike
    cat "$given/rows" alike | knn-train --validate 0 >/dev/null
    rssi-norm --from "$given/model" other | minmax >refitted
    refuses 1 'differ in what minmax fitted' knn-train "$given/rows" refitted
    refuses 1 'differ in what rssi-norm fitted' knn-train "$given/rows" <(scans '"rssi":{}')
    refuses 1 'differ in scale' dedup other <(dedup --threshold 0 --metres-per-unit 0.1 other)
}

@test "stream: a scale from an option or a model holds for every input that states none" {
    knn-train --metres-per-unit 0.1 --validate 0 "$given/rows" "$given/rows" -o model
    scans '"rssi":{"A1":-50}'{,} >headless
    locate model headless "$given/survey" | holds '.[0].metres_per_unit == 0.1 and length == 98 + 2'
    dedup --metres-per-unit 1 headless >metres
    refuses 1 'differ in scale' locate model headless metres
}

@test "stream: binary is neither written to a terminal nor read from one" {
    refuses 2 'binary to a terminal.*rssi-export' on_terminal 1 rssi-sim
    refuses 2 'binary to a terminal.*rssi-export' on_terminal 1 locate "$given/model" "$given/survey"
    refuses 2 'binary to a terminal; use -o' on_terminal 1 regression "$given/survey"
    refuses 1 'standard input is a terminal' on_terminal 0 regression
    refuses 1 'standard input is a terminal' on_terminal 0 rssi-export
    on_terminal 1 loc-eval --brief "$given/fixes"
}

@test "stream: after the first SIGINT a stage drains its pipe" {
    mkfifo in
    exec 5<>in
    start locate "$given/model" in >fixes 5>&-
    head -c -10 "$given/survey" >&5
    eventually has 96 status fixes
    kill -INT "$job"
    tail -c 10 "$given/survey" >&5
    exec 5>&-
    wait "$job"
    cmp fixes "$given/fixes"
}

@test "stream: SIGINT that killed the source, a second one, or SIGTERM ends a stage quietly" {
    local how ended
    mkfifo in
    for how in cut twice TERM; do
        echo old >out
        exec 5<>in
        start dedup in -o out 2>err 5>&-
        head -c 1000 "$given/survey" >&5
        eventually awaits_input "$job"
        case $how in
        cut) kill -INT "$job" && exec 5>&- ;;
        twice) while [[ $(echo out*) != out ]]; do kill -INT "$job" && sleep 0.05; done ;;
        TERM) kill -TERM "$job" ;;
        esac
        wait "$job" && ended=0 || ended=$?
        exec 5>&-
        [[ $ended == "$([[ $how == TERM ]] && echo 143 || echo 130)" ]]
        [[ ! -s err && $(echo out*) == out && $(<out) == old ]]
    done
}

@test "stream: a reader that leaves stops the stage quietly, even if SIGPIPE is ignored" {
    run -141 bash -o pipefail -c 'rssi-sim --scattered 50000 | head -c 1 >/dev/null'
    [[ ! $output ]]
    run -141 bash -o pipefail -c 'trap "" PIPE; rssi-sim --scattered 50000 | head -c 1 >/dev/null'
    [[ ! $output ]]
}
