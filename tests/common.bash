# shellcheck shell=bash
# Loaded by every bats file: puts the stages on PATH and starts each test in an empty directory.
# shellcheck disable=SC2154 # bats sets status and stderr

bats_require_minimum_version 1.5.0
set -o pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT
export BUILD=${BUILD:-$ROOT/build} PYTHON=${PYTHON:-/usr/bin/python3}
export DATASETS=$ROOT/../shared/datasets
export RSSIKIT_STAGES=$BUILD/bin PYTHONPATH=$ROOT/tests/tools PYTHONDONTWRITEBYTECODE=1
export PATH=$BUILD/bin:$ROOT/pipelines:$BUILD/tests/tools:$PATH
# A sanitizer's report must not pass for the status 1 of bad input.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# JSON lines to MessagePack and back, through Python's library. Bins appear as {"bin": HEX}, but
# `features` as numbers.
pack() {
    "$PYTHON" "$ROOT/tests/tools/stream.py" pack
}

unpack() {
    "$PYTHON" "$ROOT/tests/tools/stream.py" unpack
}

# holds FILTER [JQ OPTION]...: the jq filter is true of the array of the stream's records on stdin.
holds() {
    unpack | jq --slurp --exit-status "${@:2}" "$1" >/dev/null
}

# Each named stream, or the one on stdin, has a head and an end, and each record fits its schema.
# shellcheck disable=SC2120
conforms() {
    "$PYTHON" "$ROOT/tests/tools/stream.py" conform "$ROOT/schemas" "$@"
}

# scans FIELDS...: a stream of one scan for each argument, such as '"x":1,"y":2,"rssi":{}'.
scans() {
    printf '{"type":"scan",%s}\n' "$@" | pack
}

# scores FILTER: the jq filter is true of loc-eval's figures for the fixes on stdin.
scores() {
    local figures
    figures=$(loc-eval --json) && echo "$figures" && jq --exit-status "$1" <<<"$figures"
}

# edited FILTER: the scans on stdin, each changed by a jq filter.
edited() {
    rssi-export --jsonl | jq --compact-output "$1" | rssi-import "${@:2}"
}

# refuses STATUS PATTERN COMMAND...: it exits so, with one line on stderr that matches the pattern.
refuses() {
    local wanted=$1 pattern=$2 got=0
    shift 2
    "$@" >refused.out 2>refused.err || got=$?
    cat refused.err
    [[ $got == "$wanted" && $(wc -l <refused.err) == 1 ]] && grep -Eq -- "$pattern" refused.err
}

need_datasets() {
    [[ -d $DATASETS ]] || skip 'needs the measured sites in ../shared/datasets'
}

not_sanitized() {
    [[ -z ${SANITIZED-} ]] || skip "$1"
}

# split_examples PAGE writes the page's examples, as the reader sees them, to example-01.sh and so
# on. They are the literal blocks under EXAMPLES, and those elsewhere that follow a `.\" run` line.
split_examples() {
    awk '
        /^\.Sh/ { in_examples = $2 == "EXAMPLES" }
        /^\.Ed/ { file = "" }
        file && !/^\./ {
            gsub(/\\&/, ""); gsub(/\\-/, "-"); gsub(/\\\(aq/, "\047"); gsub(/\\\(dq/, "\"")
            gsub(/\\\(ha/, "^"); gsub(/\\\(ti/, "~"); gsub(/\\e/, "\\")
            print >file
        }
        /^\.Bd -literal/ && (in_examples || last == ".\\\" run") && last !~ /^\.\\" not run: ./ {
            file = sprintf("example-%02d.sh", ++count)
        }
        { last = $0 }' "$1"
}
