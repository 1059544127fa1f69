#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # live.bash sets job and at; jq has its own variables
load common
load live

FIXES='map(select(.type == "fix"))'

@test "XBee: survey, both training routes, and live fixes" {
    start_radio --anchors 6 --api 2 --place place --stray 50
    # Someone carries the module to each place before it is recorded.
    cat >carried <<'END'
#!/bin/sh
head -n 1 route >place && sed -i 1d route && exec "$@"
END
    chmod +x carried
    printf '%s\n' '1 1 hall' '9 1 kitchen' '1 7 study' '9 7 porch' >points
    for _ in 1 2; do
        cut -d ' ' -f 1,2 points >route
        survey -o home.rssi -- ./carried xbee-capture radio --readings 6 <points
    done
    [[ $(rssi-info --list series home.rssi | sort | paste -sd ' ') == $'432\t1 432\t2' ]]
    regression --epochs 30 --validate 0 -o regression.model home.rssi
    image-classification --features pixels --zones 4 --epochs 30 --validate 0 -o image.model \
        <(rssi-select --unset zone home.rssi)

    for place in '9 1 kitchen' '1 7 study'; do
        read -r x y room <<<"$place"
        echo "$x $y" >place
        near="length > 0 and all((.x - $x | fabs) < 1.5 and (.y - $y | fabs) < 1.5)"
        live --track regression.model -- xbee-capture radio --readings 6 --series 1 |
            holds "$FIXES | $near and length == 18 and all(.zone == \"$room\")"
        live image.model -- xbee-capture radio --readings 6 --series 1 | holds "$FIXES | $near"
    done
    radio_saw 'all(.command != "WR") and (last.powers | all(. == 4))'
}

# report DEVICE HALL ATTIC: two ESPresense nodes hear the device so.
report() {
    say "espresense/devices/$1/hall" "{\"id\":\"$1\",\"rssi\":$2}"
    say "espresense/devices/$1/attic" "{\"id\":\"$1\",\"rssi\":$3}"
}

# Reports the tag and a passer-by, until the command succeeds.
report_until() {
    report stranger -70 -70
    report tag7 "$(($1 - RANDOM % 3))" "$(($2 - RANDOM % 3))"
    "${@:3}"
}

is_surveyed() {
    (($(rssi-select --salvage --where "zone=$1" home.rssi | rssi-export --jsonl | wc -l) >= 30))
}

@test "ESPresense: survey, training, and mosquitto_pub to Home Assistant's topic" {
    start_broker
    for place in 'hall -50 -85' 'attic -85 -50'; do
        read -r room near far <<<"$place"
        start survey -o home.rssi --series 1 --device tag7 --seconds 600 -- mqtt-capture "${at[@]}" <<<"$room"
        eventually report_until "$near" "$far" is_surveyed "$room"
        kill -INT -- "-$job"
        await "$job"
    done
    regression --window 0.1 --epochs 30 --validate 0 -o home.model home.rssi

    overhear
    start bash -o pipefail -c 'live --track home.model -- mqtt-capture "$@" |
        mqtt-publish "$@" --home-assistant --device tag7' - "${at[@]}"
    topic=$(retained homeassistant/sensor/rssikit_tag7_room/config | jq -r .state_topic)
    eventually report_until -85 -50 has 1 "$topic attic" heard
    eventually report_until -50 -85 has 1 "$topic hall" heard
    kill -INT -- "-$job"
    await "$job"
    [[ $(retained rssikit/status) == offline ]]
    run -1 grep -E '^(rssikit|homeassistant)/.*stranger' heard
    run -1 grep stranger home.rssi home.model
}

# error SURVEY WALKS: the mean error on ble-tetam.
error() {
    rssi-import "$DATASETS/ble-tetam/$1" | regression --epochs 3 --validate 0 -o "$1.model" &&
        rssi-import "$DATASETS/ble-tetam/$2" | replay "$1.model" | loc-eval --json | tee "$1.json" | jq -e .all.mean
}

@test "ble-tetam: raw packets give the error of the ready-made scans, within 5%" {
    need_datasets
    not_sanitized 'it trains on 110,000 packets'
    scans=$(error train.csv test.csv)
    packets=$(error survey-packets.csv walk-packets.csv)
    echo "from scans $scans m, from packets $packets m"
    jq -ne "$scans < 3 and ($packets / $scans - 1 | fabs) < 0.05"
}
