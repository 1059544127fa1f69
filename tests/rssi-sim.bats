#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars are jq's
load common

# scans FILTER: the jq filter is true of the scans on stdin.
scans() {
    holds "def mean: add / length; map(select(.type == \"scan\")) | $1" "${@:2}"
}

@test "rssi-sim: the default survey has 36 points in 6 rooms, 3 series of 12, and 6 anchors" {
    rssi-sim --powers 3 >out
    conforms <out
    scans '(group_by([.point, .series, .power]) | length == 324 and all(length == 12))
        and (map(.power) | unique) == [0, 2, 4]
        and (map([.x, .y]) | unique | length) == 36
        and (group_by(.zone) | map(length)) == [648, 648, 648, 648, 648, 648]
        and (map(.rssi | keys[]) | unique) == ["A1", "A2", "A3", "A4", "A5", "A6"]
        and map(.t) == (map(.t) | unique)' <out
}

@test "rssi-sim: the seed changes the noise but not the site" {
    rssi-sim --series 1 --anchors-out one.csv >one
    rssi-sim --series 1 | cmp - one
    rssi-sim --series 1 --seed 2 --anchors-out two.csv >two
    rssi-sim --series 1 --site 2 --anchors-out other.csv >other
    cmp one.csv two.csv
    run ! cmp -s one.csv other.csv
    gap='[group_by(.point)[] | [.[:12], .[12:]] | map(map(.rssi.A5 // -96) | mean)
        | .[0] - .[1] | fabs] | mean'
    cat one two | scans "$gap | . > 0.5 and . < 3.5"
    cat one other | scans "$gap > 3.5"
}

@test "rssi-sim: the level falls with distance and with power, and packets are lost" {
    rssi-sim --scattered 3000 --powers 3 --anchors-out anchors.csv >out
    IFS=, read -r _ x y < <(grep ^A1, anchors.csv)
    scans 'map(.d = ((.x - $x | . * .) + (.y - $y | . * .) | sqrt))
        | def level(from; to; power):
            map(select(.d > from and .d < to and .power == power).rssi.A1 // empty) | mean;
        (level(0; 2; 4) - level(6; 10; 4) | . > 12 and . < 30)
        and (level(0; 4; 4) - level(0; 4; 0) | . > 10 and . < 14)
        and (map(select(.d < 4) | if .rssi.A1 then 0 else 1 end) | mean | . > 0.01 and . < 0.06)
        and (map(.rssi[]) | min) == -95' --argjson x "$x" --argjson y "$y" <out
}

@test "rssi-sim: a walk keeps a walking pace and never crosses a wall of the plan" {
    rssi-sim --walk 1500 --plan-out plan.png >out
    conforms <out
    scans '[.[:-1], .[1:]] | transpose
        | map((.[0].x - .[1].x | . * .) + (.[0].y - .[1].y | . * .) | sqrt)
        | max < 1.32 and mean > 0.4' <out
    scans 'map(.zone) | unique | length == 6' <out
    unpack <out | jq -r 'select(.x) | "\(25 + 50 * .x | floor),\(25 + 50 * .y | floor)"' >pixels
    [[ $(xargs "$PYTHON" -m picture plan.png at <pixels | sort -u) == ffffff ]]
    [[ $("$PYTHON" -m picture plan.png at 25,100) == 464646 ]]
}

@test "rssi-sim: a large site has floors, and most of its anchors go unheard" {
    rssi-sim --anchors 520 --floors 4 --scattered 300 --anchors-out anchors.csv |
        scans '(map([.floor, .z]) | unique) == [[0, 0], [1, 3], [2, 6], [3, 9]]
            and (map(.rssi | length) | mean | . > 10 and . < 80)'
    [[ $(head -1 anchors.csv) == anchor,x,y,z,floor && $(wc -l <anchors.csv) == 521 ]]
    rssi-sim --floors 2 --walk 3000 | scans 'map(.floor) | unique == [0, 1]'
}

@test "rssi-sim: packets hold the readings of the scans" {
    rssi-sim --points 4 --packets >packets
    conforms <packets
    unpack <packets | jq -c 'select(.rssi) | [(.t | floor), .anchor, .rssi]' >got
    rssi-sim --points 4 | unpack |
        jq -c 'select(.rssi) | (.t | floor) as $t | .rssi | to_entries[] | [$t, .key, .value]' >wanted
    cmp got wanted
    holds 'any(.type == "packet" and .rssi == null)' <packets
}

@test "rssi-sim: bad usage gets one line" {
    refuses 2 'not both' rssi-sim --walk 5 --scattered 5
    refuses 2 'anchors' rssi-sim --anchors 65537
    refuses 1 'fewer --rooms' rssi-sim --rooms 9000 --plan-out plan.png
    refuses 1 'No space' rssi-sim -o /dev/full
}
