#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets job and at; jq has its own variables
load common
load live

# A capture that ends by itself. Each run is a dB fainter, which tells the takes apart.
setup_file() {
    export PATH=$BATS_FILE_TMPDIR:$PATH
    cat >"$BATS_FILE_TMPDIR/capture" <<'END'
#!/usr/bin/env bash
echo >>runs
run=$(wc -l <runs)
[[ $run != "${FAILING-}" ]] || { echo 'capture: broken' >&2 && exit 1; }
printf '%s\n' t,device,anchor,rssi "$run,tag,door,-$run" "$run,stranger,door,-90" \
    "$run,tag,attic,$( ((run > 1)) || echo -80)" | rssi-import 2>/dev/null
END
    chmod +x "$BATS_FILE_TMPDIR/capture"
}

# answers LINE...: surveys the tag into ./out.
answers() {
    printf '%s\n' "$@" | survey -o out --device tag "${options[@]}" -- capture 2>said
}

# takes FILTER EXPECTED: map(FILTER) over the survey's readings of the door.
takes() {
    rssi-select out | unpack | jq -sc "map(select(.anchor == \"door\") | $1)" | tee /dev/stderr |
        jq -e ". == $2" >/dev/null
}

@test "survey: labels points, rooms, floors and heights, and records only the named device" {
    answers '1 2.5' 'floor -1' 'height 1.2' '-3 .5 back kitchen' '$(touch x); *' 'room quit' 12 quit '9 9'
    takes '[.x, .y, .z, .floor, .zone]' '[[1, 2.5, null, null, null], [-3, 0.5, 1.2, -1, "back kitchen"],
        [null, null, null, -1, "$(touch x); *"], [null, null, null, -1, "quit"], [null, null, null, -1, "12"]]'
    takes '[.device, .series]' '[range(5) | ["tag", 1]]'
    run -1 grep stranger out
    rssi-select out | conforms
}

@test "survey: shows which anchors are heard, and which are not" {
    answers hall cellar
    [[ $(grep -i 'heard' said) == *': attic (1), door (1)'$'\n'*': door (1)'$'\nNot heard: attic' ]]
}

@test "survey: another day continues the file with the next series" {
    answers '1 1'
    cp out first
    answers '1 1'
    options=(--series 7) && answers '1 1'
    options=() && answers '1 1'
    takes .series '[1, 2, 7, 8]'
    cmp -n "$(stat -c %s first)" first out
}

@test "survey: redo replaces the last take, as often as asked" {
    answers hall redo redo hall attic redo
    takes '[.zone, -.rssi]' '[["hall", 3], ["hall", 4], ["attic", 6]]'
}

@test "survey: redo PLACE replaces that place in this series, and nothing else" {
    answers '1 1'
    answers '1 1' '1 2 hall' hall 'floor 2' '1 1' 'redo 1 1' redo
    options=(--series 2) && answers 'redo 1 1' 'redo hall'
    takes '[.series, -.rssi]' '[[1, 1], [2, 3], [2, 7], [2, 8], [2, 9]]'
    [[ $(echo out*) == out ]]
}

@test "survey: a capture that fails loses nothing, even in a redo" {
    answers hall
    cp out before
    options=(--series 1)
    FAILING=2 run -1 answers 'redo hall'
    cmp out before
    FAILING=4 run -1 answers attic redo cellar
    takes '[.zone, -.rssi]' '[["hall", 1], ["attic", 3]]'
    [[ $(tail -n 1 said) == *'nothing was recorded'* ]]
}

@test "survey: at a terminal a mistake is asked again" {
    printf '%s\n' 1,2 redo '1 2' quit | script -qec 'survey -o out --device tag -- capture' /dev/null >said
    grep 'is no place' said
    takes '[.x, .y]' '[[1, 2]]'
}

@test "survey: --points leads the way" {
    printf '%s\r\n' '# ground' '0 0 hall' '' '5 0' 'floor 1' '0 0' >points
    options=(--points points)
    answers '' skip '' redo
    takes '[.x, .floor, -.rssi]' '[[0, null, 1], [0, 1, 3]]'
    grep 'Go to 5 0' said
}

@test "survey: without --device it lists those heard and asks" {
    run -1 survey -o out -- capture </dev/null
    [[ $output == *'1) stranger'*'2) tag'*'no device was chosen'* && ! -e out ]]
    printf '%s\n' 2 hall | survey -o out -- capture
    takes .device '["tag"]'
    run -1 grep stranger out
}

@test "survey: --seconds ends each place of an endless capture" {
    start_radio --beacon 0.02
    printf '%s\n' hall attic | survey -o out --device tag --seconds 1.5 -- xbee-capture --listen --device tag radio
    rssi-select out | holds 'map(.zone // empty) | unique == ["attic", "hall"]'
}

# Starts a survey on the emulator that records one place, and then another without end.
start_endless() {
    answers hall
    start_radio --delay 0.002 --powers 3
    start survey -o out -- xbee-capture radio --powers 0 --series 1000 <<<$'attic\ncellar' 2>said
    eventually has 20 attic out
}

@test "survey: Ctrl-C keeps the place so far, leaves the file whole and restores the anchors" {
    start_endless
    refuses 1 'is being surveyed' survey -o out --device tag -- capture
    kill -INT -- "-$job"
    await "$job"
    [[ $(rssi-info --list zone out | cut -f 2 | sort | paste -sd ' ') == 'attic hall' ]]
    eventually radio_saw 'last.powers == [3, 3, 3]'
}

@test "survey: after kill -9 the command that the error names recovers it, and it goes on" {
    start_endless
    kill -KILL -- "-$job"
    eventually radio_saw 'last.powers == [3, 3, 3]'
    eventually flock --nonblock out true
    cp out cut
    refuses 1 'rssi-select --salvage' survey -o out --device tag -- capture
    cmp out cut
    eval "$(grep -o 'rssi-select --salvage.*' refused.err)"
    (($(rssi-export --jsonl out | grep -c attic) >= 20))
    answers porch
    takes '[.zone, .series]' '[["hall", 1], ["porch", 3]]'
}

@test "survey: touches no file that is something else, and bad usage gets one line" {
    echo 'x,y' >notes
    refuses 1 'not an rssikit stream' survey -o notes --device tag -- capture
    [[ $(<notes) == x,y ]]
    refuses 2 'with -o' survey -- capture
    refuses 2 'name a capture' survey -o out
    refuses 2 'positive' survey -o out --seconds 0 -- capture
    refuses 2 'not found' survey -o out --device tag -- no-such-capture
    [[ ! -e out ]]
}
