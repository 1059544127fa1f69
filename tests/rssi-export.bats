#!/usr/bin/env bats
load common

# round_trips FORMAT KIND SEEDS: Python finds the records equal after export and import.
round_trips() {
    "$PYTHON" - "$@" <<'END'
import io, random, subprocess, sys
import awkward_records, msgpack

form, kind, seeds = sys.argv[1:]
for seed in range(int(seeds)):
    random.seed(seed)
    records = awkward_records.records(kind)
    data = b"".join(map(msgpack.packb, records))
    text = subprocess.check_output(["rssi-export", form], input=data)
    back = subprocess.check_output(["rssi-import"], input=text)
    got = list(msgpack.Unpacker(io.BytesIO(back)))[1:-1]
    assert len(got) == len(records), (seed, text)
    for before, after in zip(records, got):
        assert before == after, (seed, before, after)
    assert form == "--csv" or data in back, seed
    assert all(c == "\n" or not (c < " " or "\x7f" <= c < "\xa0") for c in text.decode()), seed
END
}

@test "rssi-export: --jsonl then import gives the same bytes, unknown fields included" {
    round_trips --jsonl rich 40
}

@test "rssi-export: --csv then import gives the same records" {
    for kind in scan packet fix mixed; do
        round_trips --csv "$kind" 40
    done
}

@test "rssi-export: JSON lines are what Python makes of the stream" {
    rssi-sim --scattered 20 --floors 2 >scans
    rssi-export --jsonl scans | jq -c . >got
    unpack <scans | jq -c 'select(.type == "scan")' | diff - got
    rssi-export scans | rssi-import | conforms
}

@test "rssi-export: tables are wide for scans, long for packets, and flat for fixes" {
    pack <<<'{"type":"scan","x":1,"y":2.5,"rssi":{"B1":-60,"hall":null}}
        {"type":"tick","t":3}
        {"type":"scan","zone":"a,b","rssi":{"hall":-70.5},"features":[0.5]}' | rssi-export --csv >got
    diff got - <<'END'
x,y,zone,B1,rssi:hall,feature_1
1,2.5,,-60,,
,,"a,b",,-70.5,0.5
END
    pack <<<'{"type":"packet","t":1,"anchor":"B1","rssi":null}' | rssi-export --csv >got
    printf 't,anchor,rssi\n1,B1,\n' | diff got -
    pack <<<'{"type":"fix","zone":"hall","confidence":0.75,"truth":{"zone":"bed"},"mine":1}' |
        rssi-export --csv >got 2>notes
    printf 'type,zone,radius,confidence,status,truth_zone\nfix,hall,,0.75,ok,bed\n' | diff got -
    grep -q 'only --jsonl keeps: 1' notes
}

@test "rssi-export: names stay text in a spreadsheet and on a terminal" {
    printf '{"type":"scan","zone":"%s","rssi":{"000000000101":-60}}\n' '=1+1' ' @a' '1e5' 12 '\u001b[2J' \
        MAR1 true 'a;=1+1' march | pack | rssi-export --csv >got
    diff got - <<'END'
zone,'000000000101
'=1+1,-60
' @a,-60
'1e5,-60
12,-60
'\x1b[2J,-60
'MAR1,-60
'true,-60
'a\x3b=1+1,-60
march,-60
END
    printf "room,B1\n't Hoekje,-60\n" | rssi-import | holds ".[1].zone == \"'t Hoekje\""
}

@test "rssi-export: the scale survives both forms" {
    printf 'x,y,B1\n100,200,-60\n' | rssi-import --metres-per-unit 0.03 >scaled
    for form in --jsonl --csv; do
        rssi-export "$form" scaled | rssi-import |
            holds '.[0].metres_per_unit == 0.03 and .[1] == {type: "scan", x: 100, y: 200, rssi: {B1: -60}}'
    done
}

@test "rssi-export: a cut stream is an error, and so is a mistyped field on the way back" {
    rssi-sim | head -c -20 >short
    refuses 1 'salvage' rssi-export --csv short
    [[ ! -s refused.out ]]
    refuses 2 'not both' rssi-export --csv --jsonl short
    echo '{"type":"scan","x":"left","y":1,"rssi":{}}' >edited
    refuses 1 'line 1: x has the wrong type' rssi-import edited
}
