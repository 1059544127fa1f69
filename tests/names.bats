#!/usr/bin/env bats
# Names that would drive a terminal, leave a folder or run as a command stay text in every stage.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    rssi-sim --series 2 --readings 2 --points 12 | rssi-export | jq -c '
        def awkward: "../$(touch ran)\u001b]0;\u0007\u009b2J\r" + .;
        .device = "tag" | (.zone, .point, .device) |= awkward | .rssi |= with_entries(.key |= awkward)' |
        rssi-import -o survey
    rssi-norm survey | knn-train -o model 2>notes
    locate model survey -o fixes
}

is_plain() {
    run -1 env LC_ALL=C grep -aP '[\x00-\x08\x0B-\x1F\x7F]|\xC2[\x80-\x9F]' "$@"
}

@test "names: no table, note or error holds a control character" {
    cp "$BATS_FILE_TMPDIR"/* .
    {
        for input in survey model fixes; do
            rssi-info "$input"
            rssi-info --json "$input"
        done
        rssi-info --list zone survey
        rssi-select --drop-anchor '*A1' survey | rssi-info --against model
        loc-eval fixes
        loc-eval --json fixes
        rssi-export fixes
        rssi-export --csv survey
    } &>>notes
    grep -q 'touch ran' notes
    is_plain notes
}

@test "names: an awkward file name or option is shown safely by every stage and pipeline" {
    local name=$'\e[2J\xC2\x9B\r' program locale
    for program in "$ROOT"/filters/*.c "$ROOT"/pipelines/*; do
        [[ $program == *.sh ]] && continue
        for locale in C C.UTF-8; do
            refuses 2 'unknown option' env LC_ALL=$locale "$(basename "$program" .c)" "--$name"
            is_plain refused.err
        done
    done
    for program in rssi-{import,info,export} locate loc-eval regression replay report; do
        refuses 1 'No such file|cannot' "$program" "$name"
        is_plain refused.err
    done
}

@test "names: pictures of images stay inside their folder" {
    mkdir -p inside/images
    (cd inside && rssi2img --png images "$BATS_FILE_TMPDIR/survey" -o /dev/null)
    find . -type f >../found
    grep -q '\.png$' ../found
    run -1 grep -v '^\./inside/images/[^/]*\.png$' ../found
    is_plain ../found
}
