#!/usr/bin/env bats
load common

# The records of a stream, without head and end, one to a line with sorted keys.
records() {
    rssi-export | jq -cS .
}

# reads TEXT FILTER [OPTION]...: the jq filter is true of the records imported from the text.
reads() {
    printf '%b' "$1" >in
    rssi-import in "${@:3}" 2>notes | rssi-export | tee /dev/stderr | jq -se "$2" >/dev/null
}

# rejects TEXT PATTERN [OPTION]...
rejects() {
    printf '%b' "$1" >in
    refuses 1 "$2" rssi-import in "${@:3}"
}

clean_table() {
    cat <<'END'
t,zone,x,y,floor,B1,B2,0A:1B:2C:3D:4E:5F
2026-03-14T09:26:53,back kitchen,1.5,2.25,1,-61,-70.5,-80
2026-03-14T09:26:54,12,1241.5,-3.75,2,,-71,-79
END
}

@test "rssi-import: a wide table gives scans, and a long one packets" {
    clean_table | rssi-import >wide
    conforms <wide
    holds '.[1:-1] == [
        {type: "scan", t: 1773480413, zone: "back kitchen", x: 1.5, y: 2.25, floor: 1,
         rssi: {B1: -61, B2: -70.5, "0a1b2c3d4e5f": -80}},
        {type: "scan", t: 1773480414, zone: "12", x: 1241.5, y: -3.75, floor: 2,
         rssi: {B2: -71, "0a1b2c3d4e5f": -79}}]' <wide
    printf 'Timestamp,MAC,RSSI,Power\n1.5,000000000101,-60,-4\n2,0A-1B-2C-3D-4E-5F,127,-12\n' |
        rssi-import >long
    conforms <long
    holds '.[1:-1] == [{type: "packet", t: 1.5, power: -4, anchor: "000000000101", rssi: -60},
        {type: "packet", t: 2, power: -12, anchor: "0a1b2c3d4e5f", rssi: null}]' <long
    reads 'BSSID,SSID,level\n02:5e:10:aa:00:01,home,-58\n' '.[0].rssi == -58 and .[0].floor == null'
}

@test "rssi-import: a table reads the same however it was saved" {
    clean_table >clean
    rssi-import clean | records >wanted
    sed 's/$/\r/' clean >v.crlf
    tr '\n' '\r' <clean >v.cr
    head -c -1 clean >v.unterminated
    tr ',' '\t' <clean >v.tabs
    tr ',.' ';,' <clean >v.decimal-comma
    tr ',' '|' <clean >v.bars
    sed 's/,/ , /g' clean >v.padded
    sed 's/^/"/; s/,/","/g; s/$/"/' clean >v.quoted
    sed 's/$/,/' clean >v.trailing-separator
    sed '1s/t,zone,x,y,floor/Time (s),ROOM,X [m],Pos_Y,Floor/' clean >v.headings
    sed '1s/^/\xEF\xBB\xBF/' clean >v.bom
    sed '1s/^/# /' clean >v.numpy
    sed 's/$/\r/' clean | iconv -t UTF-16 >v.utf16
    { printf '\xFE\xFF' && iconv -t UTF-16BE clean; } >v.utf16be
    sed '1i Survey of floor 2,,,,,,,\n,,,,,,,\nDevice:,Pixel,,,,,,\nDate,2026-03-14,,,,,,' clean >v.title
    sed '1i sep=;' v.decimal-comma >v.sep
    sed '1i When,,Position,,,Beacons,,' clean >v.groups
    sed '1a s,,m,m,-,dBm,dBm,dBm' clean >v.units
    sed '2a \\n   \n,,,,,,,\n# moved on' clean >v.gaps
    sed '2a t,zone,x,y,floor,B1,B2,0A:1B:2C:3D:4E:5F' clean >v.joined
    sed '1s/$/,Remarks/; 2,$s/$/,"two\nlines, ""quoted"""/' clean >v.remarks
    sed '1s/^/,/; 2s/^/0,/; 3s/^/1,/' clean >v.pandas
    sed 's/,-/,−/g; s/1241.5/"1,241.5"/; s/−80/−80 dBm/; s/2.25/2.25e0/' clean >v.typography
    sed 's/1241,5/1.241,5/' v.decimal-comma >v.thousands
    for date in '14.03.2026 ' '14/03/2026 ' '3/14/2026 ' '2026/03/14 ' '14 Mar 2026 '; do
        sed "s|2026-03-14T|$date|" clean >"v.date${date//[\/ ]/_}"
    done
    sed '1s/^t/date,time/; s/14T/14,/' clean >v.two-columns
    for variant in v.*; do
        echo "$variant"
        rssi-import "$variant" | records | diff wanted -
    done
}

@test "rssi-import: every mark for not heard, and a scan that hears nothing" {
    reads 'x,y,A1,A2\n1,2,0,100\n1,2,127,-200\n1,2,nan,null\n1,2,,\n1,2,-110,"-60"\n' \
        'map(.rssi) == [{}, {}, {}, {}, {A1: -110, A2: -60}]'
    reads 'x,y,A1,A2\n1,2,-110,-60\n' '.[0].rssi == {A2: -60}' --unheard -110
    reads 'x,y,A1,A2\n1,2,-50,42\n' '.[0].rssi == {A1: -50}'
    grep -q 'positive readings taken as not heard: 1' notes
}

@test "rssi-import: one anchor in two spellings is averaged" {
    reads 'x,y,0a1b2c3d4e5f,0A:1B:2C:3D:4E:5F\n1,2,-60,-70\n1,2,,-71\n' \
        'map(.rssi["0a1b2c3d4e5f"]) == [-65, -71]'
}

@test "rssi-import: positive magnitudes are ambiguous" {
    for table in 'x,y,B1,B2\n1,2,60,71\n' 'room,kitchen,hall\nbed,60,71\n' 'mac,rssi\nB1,60\n' \
        '{"anchors":[{"mac":"B1","rssi":60}]}'; do
        rejects "$table" 'give --magnitudes'
        reads "$table" '[.[0].rssi | .. | numbers][0] == -60' --magnitudes
    done
    rejects "x,y,B1,B2\n$(printf '1,2,6%d,-110\\n' {0..9})" 'give --magnitudes'
}

@test "rssi-import: a column that is not RSSI does not become an anchor" {
    reads 'id,Index,count,Temperature (C),heading,tx power,altitude,noise,mag_x,by,score,x,y,B1\n'\
'7,-1,3,-22.5,-90,-59,-30,-95,-41.2,ann,17,1,2,-60\n' '.[0].rssi == {B1: -60}'
    grep -q 'columns left out: id, Index, .* and 3 more' notes
    rejects 'u,v,B1\n-3.5,-7.25,-60\n-4,-8,-61\n' "column 'u' has values unlike RSSI.*--column"
    rejects 'u,v,B1\n-33.5,27,-60\n41,28,-61\n' "column 'u' has values unlike RSSI"
    rejects 'u,v,B1\n-33.5,-47.25,-60\n' "column 'u' may be a coordinate"
    reads 'u,v,B1\n-33.5,-47.25,-60\n' '. == [{type: "scan", x: -33.5, y: -47.25, rssi: {B1: -60}}]' \
        --column x=U --column y=v
    rejects 'x,y,mac1,rssi1\n1,2,0a1b2c3d4e5f,-60\n' 'pairs of address and RSSI'
    rejects 't,mac,loudness\n1,0a1b2c3d4e5f,-60\n' 'give --column rssi='
    rejects 'mac,gateway,rssi\n0a1b2c3d4e5f,hall,-60\n' 'could both be anchor'
}

@test "rssi-import: anchors with plain names are taken by their values, and named" {
    table='room,kitchen,hall,heading\nbed,-60,,-70\nbed,-61,-75.5,-71\n'
    reads "$table" '.[1].rssi == {kitchen: -61, hall: -75.5}'
    grep -q 'taken for anchors by their values: kitchen, hall$' notes
    reads "$table" '.[1].rssi == {hall: -75.5, heading: -71}' --ignore 'kit*' --anchor heading
    reads 'x,y,B1,B2,gateway\n1,2,-60,-61,-62\n' '.[0].rssi.gateway == -62'
    rejects "$table" "no column is headed 'spot'" --column point=spot
    refuses 2 'FIELD=HEADING' rssi-import --column colour=red in
}

@test "rssi-import: the layout of UJIIndoorLoc" {
    reads 'WAP001,WAP002,LONGITUDE,LATITUDE,FLOOR,BUILDINGID,SPACEID,RELATIVEPOSITION,USERID,'\
'PHONEID,TIMESTAMP\n100,100,-7500.25,4864900.5,2,1,106,2,2,23,1371700000\n'\
'-3,-97,-7501,4864901,0,1,106,2,2,23,1371700001\n' \
        '. == [{type: "scan", t: 1371700000, device: "23", x: -7500.25, y: 4864900.5, floor: 2, rssi: {}},
            {type: "scan", t: 1371700001, device: "23", x: -7501, y: 4864901, floor: 0,
             rssi: {WAP001: -3, WAP002: -97}}]'
}

@test "rssi-import: degrees are projected or refused" {
    # The wanted values are PROJ's, for EPSG:32630 and EPSG:32756.
    reads 'lat,lon,B1\n39.9926,-0.0673,-60\n' '(.[0].x - 750380.640 | fabs) + (.[0].y - 4431056.147 | fabs) < 0.005'
    grep -q 'UTM zone 30N' notes
    reads 'lat,lon,B1\n-33.8568,151.2153,-60\n' '(.[0].x - 334900.570 | fabs) + (.[0].y - 6252288.753 | fabs) < 0.005'
    rejects 'lon,lat,B1\n-0.0001,51.5,-60\n0.0001,51.5,-60\n' 'give --utm-zone 30'
    reads 'lon,lat,B1\n-0.0001,51.5,-60\n0.0001,51.5,-60\n' '.[1].x - .[0].x | . > 13.8 and . < 14' \
        --utm-zone 30
    rejects 'longitude,latitude,B1\n3,4,-60\n12,9,-60\n' 'if they are not degrees'
    rejects 'x,y,B1\n-0.0673,39.9926,-60\n-0.0671,39.9927,-60\n' 'look like degrees'
}

@test "rssi-import: the scale reaches the head, and must be one" {
    printf 'x,y,B1\n100,200,-60\n' >plain
    sed '1s/x,y/x (cm),y (cm)/' plain >centimetres
    rssi-import --metres-per-unit 0.03 plain | holds '.[0].metres_per_unit == 0.03 and .[1].x == 100'
    rssi-import centimetres | holds '.[0].metres_per_unit == 0.01'
    rssi-import plain plain | holds 'length == 4 and .[0].metres_per_unit == null'
    refuses 1 'use one unit' rssi-import plain centimetres
    refuses 1 'use one unit' rssi-import centimetres plain
    refuses 1 'use one unit' rssi-import --metres-per-unit 2 centimetres
}

@test "rssi-import: times in any unit and zone, whatever the local one" {
    export TZ=America/New_York
    reads "t,B1\n$(printf '%s,-60\\n' 1773476813.25 1773476813250 1773476813250000 \
        1773476813250000000 2026-03-14T08:26:53.25Z '2026-03-14 09:26:53.250+01:00' \
        '2026-03-14T08:26:53.25' '3/14/2026 8:26:53.25 AM')" \
        'length == 8 and all(.t - 1773476813.25 | fabs < 1e-6)'
    reads 'time_ms,B1\n1500,-60\n' '.[0].t == 1.5'
    rejects 't,B1\n01/02/2026 10:00,-60\n' 'line 2: .*--time day-first'
    reads 't,B1\n01/02/2026 10:00 PM,-60\n' '.[0].t == 1769983200' --time day-first
    rejects 't,B1\n2026-02-30,-60\n' 'not a time'
    rejects 't,B1\n20260314092653,-60\n' 'no Unix time'
    days='t,B1\n46095.3936689815,-60\n46095.3936805556,-60\n'
    rejects "$days" 'give --time days'
    rejects 't,B1\n46095.3936689815,-60\n46096.4353587963,-60\n' 'give --time days'
    reads 't,B1\n46095.25,-60\n46096.435,-60\n46097.123456,-60\n' '.[0].t == 46095.25'
    reads "$days" 'map(.t) == [1773480413, 1773480414]' --time days
}

@test "rssi-import: 1,234 is settled by the file or by the user" {
    reads 'x;y;B1\n1,234;2;-60\n' '.[0].x == 1.234'
    rejects 'x,y,B1\n"1,234",2,-60\n' 'give --decimal'
    reads 'x,y,B1\n"1,234",2,-60\n' '.[0].x == 1234' --decimal point
    rejects 'x;y;B1\n1.234;2;-60\n1;2,5;-60\n' 'give --decimal'
    reads 'x;y;B1\n1.234;2,5;-60\n' '.[0].x == 1234 and .[0].y == 2.5' --decimal comma
}

@test "rssi-import: a bad table gets one line, and leaves the old output" {
    rejects '' 'empty'
    rejects 'x,y,B1\n' 'holds no readings'
    rejects '1,2,-60\n3,4,-61\n' 'no header row'
    rejects 'x,y,B1\n1,2,-60\n1,2\n' 'line 3: 2 cells under 3'
    rejects 'x,y,B1\n1,5,2,5,-60\n' 'line 2: 5 cells under 3'
    rejects 'x,y,B1\nnan,2,-60\n' 'x has none'
    rejects 'x,y,B1\n1,2,-60\n1,2,weak\n' "line 3: column 'B1'.*'weak'"
    rejects 'floor,B1\n1.5,-60\n' 'whole number'
    rejects 'room,B1\nbed,-60\nTotal,-60\n' 'row of totals'
    rejects 'room,B1\nbed,-60\n"bed,-60\nbed,-61\n' 'quote on line 3 is never closed'
    rejects 'room,B1\nK\xFCche,-60\n' 'not UTF-8'
    rejects 'x,X,y,B1\n1,1,2,-60\n' 'could both be x'
    rejects 'PK\x03\x04rest' 'save the sheet as CSV'
    rssi-sim >stream
    refuses 1 'already a stream' rssi-import stream
    refuses 1 'missing: No such file' rssi-import missing
    echo old >out
    refuses 1 'workbook' rssi-import in -o out
    [[ $(<out) == old ]]
}

@test "rssi-import: beacon records as lines or an array, pretty or not" {
    cat >lines <<'END'
{"anchors":[{"mac":"0A1B2C3D4E5F","rssi":-61},{"mac":"0a:1b:2c:3d:4e:5f","rssi":"-63"},{"mac":"B}","rssi":0}],"params":{"x":41.5,"y":"212.25","Room":12}}
{"anchors":[{"MAC":"1B2C3D4E5F60","RSSI":-78.5}]}
END
    rssi-import lines >out
    conforms <out
    holds '.[1:-1] == [{type: "scan", x: 41.5, y: 212.25, zone: "12", rssi: {"0a1b2c3d4e5f": -62}},
        {type: "scan", rssi: {"1b2c3d4e5f60": -78.5}}]' <out
    records <out >wanted
    for layout in . -s -sc; do
        jq "$layout" <lines >laid
        rssi-import laid | records | diff wanted -
    done
    head -c -2 laid >short
    refuses 1 'array is never closed' rssi-import short
    head -c -9 lines >short
    refuses 1 'line 2: .*never closed' rssi-import short
    rejects '{"anchors":[{"mac":"a","loudness":-60}]}' '--column rssi=KEY'
    rejects '{"colour":"red"}' 'no beacon record'
}

@test "rssi-import: a unit in a JSON key counts as it does in a heading" {
    echo '{"anchors":[{"mac":"B1","rssi":-60}],"params":{"x_cm":150,"y_cm":20,"time_ms":1500}}' >in
    rssi-import in | holds '.[0].metres_per_unit == 0.01 and .[1].x == 150 and .[1].t == 1.5'
    sed 's|^|site/tag |' in >log
    refuses 1 'its unit is 0.01 m' rssi-import log
}

@test "rssi-import: comments and single quotes hide no bracket, and a NUL cuts no name" {
    reads "{/* it's \"}\" */ 'anchors': [{'mac': 'B\"}', // ]\n 'rssi': -60}]}" \
        '.[0].rssi == {"B\"}": -60}'
    rejects 'a/b [{"mac":"x"//\0\n}]\n' 'no message could be read'
    rejects 'a/b [{"mac":"x"//\0}]\n' 'no message could be read'
    rejects '{"rssi":{"a\\u0000b":-60}}' 'key holds the character NUL'
    reads '{"rssi":{"a\\\\u0000":-60}}' '.[0].rssi["a\\u0000"] == -60'
    rejects 'x,y,B1,k\0q\n1,2,-60,-61\n' 'goes on after a NUL'
}

@test "rssi-import: zones that look alike stay apart, and are named" {
    for other in 'Back Kitchen' 'back kitchen.' 'back\xC2\xA0kitchen' back_kitchen; do
        reads "room,B1\nback kitchen,-60\nhall,-61\n$other,-62\n" 'map(.zone) | unique | length == 3'
        grep -q "'back kitchen' and '.*' are kept as two zones" notes
    done
    reads 'room,B1\n1.12,-60\n11.2,-60\n1.12,-60\n' 'length == 3'
    [[ ! -s notes ]]
}

@test "rssi-import: a FIND3 dump has rooms, and only its radios count" {
    reads '{"t":1773476813250,"f":"elm","d":"tag7","l":"back kitchen","s":{"wifi":{"02:5e:10:aa:00:01":-58},'\
'"bluetooth":{"c2:11:22:33:44:55":-77},"temperature":{"porch":-21}},"gps":{}}\n'\
'{"t":0,"d":"tag7","s":{"wifi":{"02:5e:10:aa:00:01":-59}}}\n' \
        '. == [{type: "scan", t: 1773476813.25, device: "tag7", zone: "back kitchen",
            rssi: {"025e10aa0001": -58, c21122334455: -77}},
            {type: "scan", device: "tag7", rssi: {"025e10aa0001": -59}}]'
}

@test "rssi-import: a log of ESPresense, a gateway and beacon records" {
    cat >log <<'END'
espresense/rooms/hall/status online
home/omg_hall/LWT (null)
espresense/rooms/hall/telemetry {"id":"hall","rssi":-40}
espresense/devices/tile:c2/back kitchen {"mac":"c21122334455","id":"tile:c2","rssi@1m":-63,"rssi":-74.5,"rxAdj":20,"var":nan,"distance":inf,"int":-nan}
espresense/devices/tile:c2/hall {"id":"tile:c2","rssi":-70,"raw":2.5}
espresense/devices/tile:c2/hall {"id":"tile:c2"}
espresense/devices/tile:c2/hall/rssi -70
espresense/devices/tile:c2/hall {"id":"tile:c2","rssi":-7
home/omg_hall/BTtoMQTT/C21122334455 {"id":"C2:11:22:33:44:55","mac_type":1,"rssi":-72}
home/omg_hall/RTL_433toMQTT/x {"id":"7","rssi":-50}
site/tag7/scan {
  "anchors": [{"mac": "B1", "rssi": -61}]
}
END
    rssi-import --device-level 2 log 2>notes >out
    conforms <out
    holds '.[1:-1] == [{type: "packet", device: "tile:c2", anchor: "back kitchen", rssi: -54.5},
        {type: "packet", device: "tile:c2", anchor: "hall", rssi: -70},
        {type: "packet", device: "C2:11:22:33:44:55", anchor: "omg_hall", rssi: -72},
        {type: "scan", device: "tag7", rssi: {B1: -61}}]' <out
    grep -q 'hold no reading: 6' notes
    grep -q 'bad messages skipped: 1, first on line 8' notes
    rssi-import log | holds '.[-2].device == "site/tag7/scan"'
}

@test "rssi-import: each spelling of mosquitto_sub gives the same packet" {
    payload='{"id":"tag7","rssi":-71}'
    envelope() {
        printf '{"tst":%s,"topic":"lab/hall","qos":0,"retain":%s,"payloadlen":24,"payload":%s}\n' "$@"
    }
    echo "1773476813.000000000 lab/hall $payload" >log.seconds
    echo "2026-03-14T09:26:53+0100 lab/hall $payload" >log.date
    envelope 1773476813 0 "$payload" 1773476814 1 "$payload" 1773476815 0 online >log.1.6
    envelope '"2026-03-14T09:26:53.000000Z+0100"' 0 "$(jq -R <<<"$payload")" >log.2.0
    envelope '"2026-03-14T09:26:53.000000+0100"' false "$payload" 5 true "$payload" >log.2.1
    jq . log.2.1 >log.pretty
    for log in log.*; do
        rssi-import "$log" |
            holds '.[1:-1] == [{type: "packet", t: 1773476813, device: "tag7", anchor: "hall", rssi: -71}]'
    done
}

@test "rssi-import: a secret key reaches neither the stream nor a message" {
    key=00112233445566778899aabbccddeeff
    cat >log <<END
espresense/devices/phone/hall {"id":"phone","irk":"$key","rssi":{"irk":"$key"}}
espresense/devices/phone/hall {"id":"phone","irk":"$key","rssi":-70}
espresense/devices/irk:$key/hall {"id":"irk:$key","rssi":-71}
espresense/devices/irk:$key/porch {"rssi":-72}
espresense/settings/irk:$key/config {"id":"phone"}
espresense/devices/irk:$key/hall {"irk":"$key",
END
    rssi-import log >out 2>notes
    holds 'length == 5 and .[2].device == .[3].device' <out
    tail -n 1 log >bad
    refuses 1 'no message could be read' rssi-import bad
    run -1 grep -a "${key:8:12}" out notes refused.err
}

@test "rssi-import: a record comes through while the pipe stays open" {
    for text in 'x,y,B1\r\n1,2,-60\r' 'room,kitchen\nbed,-60\n' '[{"anchors":[{"mac":"B1","rssi":-60}]}' \
        'lab/hall {"id":"tag7","rssi":-60}\n'; do
        rm -f in out
        mkfifo in out
        { rssi-import <in | rssi-export >out; } 2>/dev/null 3>&- &
        exec {feed}>in {answers}<out
        printf '%b' "$text" >&"$feed"
        read -r -t 20 -u "$answers" line
        [[ $line == *-60* ]]
        exec {feed}>&- {answers}<&-
        wait "$!" || true # the array was left open
    done
}

@test "rssi-import: the size of the pieces in a pipe changes nothing" {
    clean_table | sed '1i A title
s/$/\r/' | iconv -t UTF-16 >table
    rssi-sim --scattered 5 | rssi-export | jq -s . >array
    for file in table array; do
        rssi-import <"$file" >whole
        dd if="$file" bs=1 status=none | rssi-import | cmp whole -
    done
}

@test "rssi-import: memory stays bounded, and input past a limit is refused" {
    not_sanitized 'the sanitizer needs more address space than this allows'
    limited() { (ulimit -v 400000 && exec rssi-import "$@"); }
    refuses 1 'limit of 64 MiB' limited <(yes x | tr -d '\n')
    refuses 1 'limit of 16 levels' limited <(yes '{"a":')
    refuses 1 'limit of .* values' limited <(echo '{"a":[' && yes 1,)
    refuses 1 'limit of .* values' limited <(echo '{/*"*/"a":[' && yes 1,)
    refuses 1 'limit of 65536 anchors' limited <(seq -s , -f 'AP%g' 70000)
    refuses 1 'never closed' limited <(printf 'room,B1\nbed,-60\n"' && yes "$(printf '%900s' a)")
    record="{\"anchors\":[{\"mac\":\"B1\",\"rssi\":-60}],\"padding\":\"$(printf '%1000s' '')\"},"
    awk -v r="$record" 'BEGIN { printf "["; while (n++ < 40000) printf "%s", r; print "]" }' |
        (ulimit -v 30000 && exec rssi-import) | rssi-export | wc -l | grep -x 40000
}

@test "rssi-import: the measured sites agree with Python's reading of them" {
    need_datasets
    cat >check.py <<'END'
import csv, msgpack, sys
rows = list(csv.DictReader(open(sys.argv[1])))
scans = list(msgpack.Unpacker(sys.stdin.buffer))[1:-1]
assert len(rows) == len(scans) > 0
for row, scan in zip(rows, scans):
    got = {**scan.pop("rssi"), **scan, "type": None}
    wanted = {k: v if k in ("device", "point") else float(v) for k, v in row.items() if v}
    assert got == {**wanted, "type": None}, (got, wanted)
END
    for file in "$DATASETS"/{ble-*,wifi-lib1}/train.csv; do
        rssi-import "$file" | "$PYTHON" check.py "$file"
    done
}
