#!/usr/bin/env bats
# PAGES='minmax.1 dedup.1' checks only those pages.
load common

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/given"
    cd "$BATS_FILE_TMPDIR/given" || return
    rssi-sim -o survey.rssi
    rssi-sim --seed 2 --scattered 100 -o test.rssi
    rssi-sim --seed 3 --walk 60 -o walk.rssi
    regression --epochs 2 survey.rssi -o site.model
}

pages() {
    # shellcheck disable=SC2086 # a list of names or patterns
    (cd "$ROOT/man" && printf '%s\n' ${PAGES:-*.[157]})
}

commands() {
    basename -s .c "$ROOT"/filters/*.c
    find "$ROOT/pipelines" -type f ! -name '*.sh' -printf '%f\n'
}

@test "pages: each names every option of --help, and lists no other" {
    local page name option
    for name in $(commands); do
        page=$ROOT/man/$name.1
        pages | grep -Fx "$name.1" >/dev/null || continue
        "$name" --help | sed -En 's/^ +(-., )?--([a-z0-9-]+).*/\2/p' >options
        grep -qx version options
        while read -r option; do
            [[ $option == help || $option == version ]] || # rssikit.1 has these
                grep -Eq "Fl \\\\?-$option( |\$)" "$page" || echo "$name.1 lacks --$option"
        done <options
        { grep -E '^\.(It|Op) Fl' "$page" | grep -Eo 'Fl -[a-z0-9-]+' || :; } | cut -c 5- | sort -u |
            comm -23 - <(sort options) | sed "s/^/$name.1 lists the unknown --/"
    done >faults
    diff /dev/null faults
}

@test "pages: every example runs" {
    not_sanitized 'the other tests run the same code'
    local page example
    for page in $(pages); do
        cp -r "$BATS_FILE_TMPDIR/given" "$BATS_TEST_TMPDIR/$page"
        cd "$BATS_TEST_TMPDIR/$page"
        split_examples "$ROOT/man/$page"
        [[ $page != *.1 ]] || grep -qx '.Sh EXAMPLES' "$ROOT/man/$page" || echo "$page has none"
        for example in example-*.sh; do
            [[ -e $example ]] || continue
            # 141 is a stage that `head` cut short.
            # shellcheck disable=SC2016 # for the inner shell
            timeout 600 bash -o pipefail -c 'trap "(( \$? == 141 )) || exit 1" ERR; . "./$0"; :' \
                "$example" </dev/null >../out 2>../err 3>&- || { echo "$page:" && cat "$example" ../err; }
        done
    done >faults
    diff /dev/null "$BATS_TEST_TMPDIR/faults"
}

@test "pages: every stage and pipeline has one, and every reference to one of ours resolves" {
    local page name section
    [[ ! ${PAGES-} ]] || skip 'needs all pages'
    commands >ours
    for name in $(<ours); do
        [[ -e $ROOT/man/$name.1 ]] || echo "$name has no page"
    done >faults
    for page in $(pages); do
        while read -r _ name section _; do
            # In section 1 the prefix is added at installation.
            if [[ $name == rssikit* ]]; then
                [[ $section != 1 ]] || name=${name#rssikit-}
                [[ -e $ROOT/man/$name.$section ]] || echo "$page refers to the missing $name($section)"
            elif grep -qFx -- "$name" ours; then
                echo "$page refers to $name, which installs as rssikit-$name"
            fi
        done < <(grep -o '\bXr .*' "$ROOT/man/$page")
    done >>faults
    diff /dev/null faults
}
