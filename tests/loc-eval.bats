#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars are jq's
load common

# fixes HEAD_FIELDS JQ: a stream of the fixes that the jq program yields.
fixes() {
    jq -nc "{type: \"head\", version: 1, steps: []} + $1,
        (($2) | {type: \"fix\", status: \"ok\"} + .), {type: \"end\"}" | pack
}

scores() {
    loc-eval --json | jq -e "$1" >/dev/null
}

# walk TRUTHS ANSWERS: a letter a second for each; '-' is no answer.
walk() {
    fixes '{}' "[\"$1\", \"$2\" | split(\"\")] | transpose | to_entries[]
        | {t: .key, truth: {zone: .value[0]}}
        + if .value[1] == \"-\" then {status: \"no-signal\"} else {zone: .value[1]} end"
}

changes() { # true, missed, false, delay
    scores ".walk | [.true_changes, .missed_changes, .false_changes, .delay] == $1"
}

@test "loc-eval: errors equal those of Python's statistics, in the head's scale" {
    fixes '{metres_per_unit: 0.1}' 'range(137) |
        {x: (4900000 + . * 37 % 101), y: (. % 7), truth: {x: 4900000, y: 3}}' >in
    loc-eval --json in | "$PYTHON" -c '
import json, math, statistics, sys
got = json.load(sys.stdin)["all"]
errors = [0.1 * math.hypot(i * 37 % 101, i % 7 - 3) for i in range(137)]
cuts = statistics.quantiles(errors, n=20, method="inclusive")
wanted = dict(count=137, mean=statistics.mean(errors), median=cuts[9], p75=cuts[14], p95=cuts[18])
assert all(math.isclose(got[key], wanted[key]) for key in wanted), (got, wanted)'
}

@test "loc-eval: z counts only when both have it" {
    fixes '{}' '{x: 2, y: 3, z: 6, truth: {x: 0, y: 0, z: 0}}' | scores '.all.mean == 7'
    fixes '{}' '{x: 3, y: 4, truth: {x: 0, y: 0, z: 9}}' | scores '.all.mean == 5'
}

@test "loc-eval: an unanswered scan counts at the centroid, and away does not count" {
    three='{x: 1, y: 0, zone: "a", truth: {x: 0, y: 0, zone: "a"}},
        {status: "no-signal", truth: {x: 0, y: 0, zone: "a"}},
        {status: "away", truth: {x: 99, y: 0, zone: "b"}}'
    fixes '{steps: [{stage: "locate", fitted: {centroid: [3, 4]}}]}' "$three" >in
    scores '.all.mean == 3 and .answered.mean == 1 and .scans == 2 and .unanswered == 1
        and .hits == {zone: 0.5, point: null, floor: null}
        and .status == {ok: 1, unknown: 0, "no-signal": 1, away: 1}
        and .confusion.zone == [{truth: "a", answer: "a", count: 1},
                                {truth: "a", answer: null, count: 1}]' <in
    loc-eval in | grep -Eq '^mean error, all scans +3.00 m$'
    fixes '{}' "$three" | scores '.all.mean == null and .answered.mean == 1'
}

@test "loc-eval: coverage and calibration" {
    fixes '{metres_per_unit: 2}' 'range(10) | {x: ., y: 0, radius: 6, floor: (. % 5), zone: "a",
        confidence: (if . < 5 then 1 else 0.25 end),
        truth: {x: 0, y: 0, floor: 0, zone: (if . < 4 then "a" else "b" end)}}' |
        scores '.radius == {coverage: 0.7, median: 12} and .hits.floor == 0.2
            and (.confidence | .mean == 0.625 and .hit_rate == 0.4 and .calibration_error == 0.225
                and .bins[9] == {count: 5, mean: 1, hit_rate: 0.8})'
}

@test "loc-eval: room changes are followed, late, early, missed or false" {
    walk aaabbbbccc aaabbbbccc | changes '[2, 0, 0, 0]'
    walk aaabbbbccc aaaaabbbcc | changes '[2, 0, 0, 1.5]'
    walk aaabbbbccc aabbbbcccc | changes '[2, 0, 0, 0]'
    walk aaabbbbccc aaaaaaaaac | changes '[2, 1, 0, 2]'
    walk aaaaaaaaaa aabaaacaaa | changes '[0, 0, 4, null]'
    walk aaabbbbbbb aaababbbbb | changes '[1, 0, 2, 0]'
    walk aaabbbbbbb aaacbbbbbb | changes '[1, 0, 1, 1]'
    walk aaaaaaabbb -aa--aa--b | changes '[1, 0, 0, 2]'
}

@test "loc-eval: each device, and each stretch of time, is a walk of its own" {
    fixes '{}' '(range(8) as $t | "a", "b" | {t: $t, device: ., zone: ., truth: {zone: .}}),
        {t: 999, device: "a", zone: "c", truth: {zone: "d"}},
        {t: 8, device: "b", zone: "c", truth: {zone: "b"}}' |
        scores '.walk.true_changes == 0
            and (.walk.devices | map([.device, .false_changes])) == [["a", 0], ["b", 1]]'
}

@test "loc-eval: streams stand side by side, aligned, and names stay text" {
    fixes '{}' '{zone: "厨房", truth: {zone: "厨房"}}, {zone: "厨房", truth: {zone: "\u001b[2J%s"}}' >a.rssi
    cp a.rssi b.rssi
    LC_ALL=C loc-eval --name $'é\a' a.rssi b.rssi >out
    grep -qx 'right zone       50.0 %  50.0 %' out
    grep -qx '                     é?       b' out
    grep -qx 'truth . answer  ?.2J%s  厨房' out
    grep -qx '厨房                 .     1' out
    loc-eval --html --name '<b>é&' a.rssi b.rssi >out
    grep -qx '<tr><th></th><th>&#60;b&#62;é&#38;</th><th>b</th></tr>' out
    grep -qx '<tr><th>right zone</th><td>50.0 %</td><td>50.0 %</td></tr>' out
    [[ $(loc-eval --json a.rssi b.rssi | jq -r .name | xargs) == 'a b' ]]
}

@test "loc-eval: many classes give the commonest mistakes, and simulated data is called so" {
    fixes '{steps: [{stage: "rssi-sim"}]}' 'range(30), 10, 10 |
        {point: "P\(. + 1)", truth: {point: "P\(.)"}}' | loc-eval >out
    grep -A1 'mistaken for' out | grep -Eq '^P10 +P11 +3$'
    grep -q simulated out
}

@test "loc-eval: bad input gets one line" {
    rssi-sim --scattered 3 >scans
    refuses 1 'locate' loc-eval scans
    fixes '{}' 'empty' >none
    refuses 1 'none: no fixes' loc-eval none
    fixes '{}' '{x: 1, y: 1}' >unlabelled
    refuses 1 'no fix has a true place' loc-eval unlabelled
    walk aa aa >good
    head -c -3 good >torn
    refuses 1 "^loc-eval: torn" loc-eval good torn
    [[ ! -s refused.out ]]
    refuses 2 'more names' loc-eval --name a --name b good
}
