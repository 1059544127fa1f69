#!/usr/bin/env bats
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir scratch
    export RSSIKIT_WEIGHTS=$PWD TMPDIR=$PWD/scratch
}

# outline PAGE: its tags, the titles of its pictures, the cells of its tables, and all its text.
outline() {
    "$PYTHON" "$ROOT/tests/tools/outline.py" <"$1"
}

@test "demo: runs both routes offline and names a page with the whole experiment" {
    demo --epochs 2 'a folder' >shown
    [[ $(tail -n 1 shown) == "$(pwd -P)/a folder/report.html" ]]
    outline 'a folder/report.html' | jq -e '
        .tables[0][0][1:] == ["default", "classic", "k-NN", "nearest anchor"] and
        (.tables[2:] | map(.[0][1:]) == [range(2) | ["fusion", "power 0", "power 2", "power 4"]]) and
        (.tables[2:] | map(.[1][1]) == ["18", "36"]) and
        (["Tracks", "Sorted errors", "Signal of each anchor", "Learning-rate test"] - .pictures == []) and
        (.pictures | map(select(. == "Loss" or . == "Accuracy" or . == "Held-out images")) | length == 24) and
        (.text | contains("This is simulated data"))'
    outline 'a folder/report.html' | jq -r '.tables[0][] | select(.[0] == "mean error")[3]' >k-NN
    loc-eval --brief 'a folder/k-NN.fixes' | grep '^mean error' | grep -qFf k-NN
    [[ ! $(ls -A scratch) ]]
}

@test "demo: leaves a folder of other files alone" {
    mkdir mine && echo precious >mine/survey.rssi
    refuses 1 'in use' demo mine
    [[ $(<mine/survey.rssi) == precious ]]
}

@test "report: holds out whole places, and maps the chosen floor" {
    rssi-sim --floors 2 --points 20 --series 1 --readings 5 | rssi-select --unset zone >survey
    report --epochs 1 --floor 1 survey -o page
    outline page | jq -e '.tables[0][1][1] == "20" and (.text | contains("Whole places")) and
        (.pictures | map(select(startswith("Coverage"))) | length == 1)'
}

@test "report: rooms without coordinates get hit rates, and names stay text" {
    # shellcheck disable=SC2016 # to stay unexpanded
    local name='</pre><script>"$(touch ran)'
    rssi-sim --points 6 --readings 4 | unpack | jq -c --arg name "$name" 'select(.type == "scan") |
        del(.x, .y, .point) | .zone = $name + .zone | .rssi |= with_entries(.key = $name + .key)' | pack >'<b>rooms'
    report --epochs 1 --title "$name" --test '<b>rooms' '<b>rooms' >page
    outline page | jq -e --arg name "$name" '(.tags - ["script", "b"] == .tags) and
        (.text | contains($name + "A1") and contains("<b>rooms")) and
        any(.tables[0][]; .[0] == "right zone") and (.pictures | index("Sorted errors") | not)'
    [[ ! -e ran ]]
}

@test "report: a survey that makes no zones still gets the rest of its page" {
    rssi-sim --points 2 --powers 2 --readings 4 | rssi-select --unset x --unset y >survey
    report --epochs 1 survey -o page 2>notes
    grep -q 'left out the image experiment: kmeans: 2 survey points are too few' notes
    outline page | jq -e '(.tables | length == 1) and (.text | contains("could not be run"))'
}

@test "report: bad input gets one line and leaves the old page" {
    rssi-sim --points 10 --series 1 --readings 2 >survey
    echo old >page
    head -c -30 survey >torn
    refuses 1 torn report torn -o page
    refuses 1 'no floor 3' report --floor 3 survey -o page
    refuses 1 'cannot write' report survey -o no/such
    refuses 1 'PNG' report --plan survey --match pixels survey -o page
    refuses 2 'needs --test' report --model page survey -o page
    rssi-select --unset x --unset y --unset zone --unset point survey >bare
    refuses 1 '^loc-eval: default.fixes: no fix has a true place' report --epochs 1 --test bare survey -o page
    rssi-sim --points 6 --series 1 --readings 2 --powers 5 >powers
    refuses 1 'run fetch-weights vgg19' report --epochs 1 --features vgg19 powers -o page
    refuses 2 'epochs' report --epochs none survey -o page
    [[ $(<page) == old && $(echo page*) == page && ! $(ls -A scratch) ]]
}
