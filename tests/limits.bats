#!/usr/bin/env bats
# Input past a stated limit is refused by name, in little memory, without reading on to its end.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    rssi-sim --series 1 --readings 2 | rssi-norm | knn-train --validate 0 -o model
}

setup() {
    not_sanitized 'the sanitizer needs more address space than this allows'
    cd "$BATS_TEST_TMPDIR" || return
}

limited() {
    (ulimit -v 400000 && exec "$@")
}

# The stages that read streams, each with the least that it needs.
readers() {
    printf '%s\n' rssi-{scan,select,norm,info,export} dedup loc-{avg,track,eval} minmax rssi2img \
        'featx --features pixels' pca kmeans {mlp,cnn,knn}-train 'loc-plot coverage' \
        "locate $BATS_FILE_TMPDIR/model"
}

# endless BYTES [REPEATED]: a scan that opens a field with these bytes, and never stops.
endless() {
    printf '\x82\xA4type\xA4scan\xA1a%b' "$1"
    tr '\0' "${2:-\\1}" </dev/zero
}

# scans EXPRESSION: writes for ever the scans whose fields Python makes from the count n.
scans() {
    "$PYTHON" -c "import itertools, msgpack, sys
for n in itertools.count():
    sys.stdout.buffer.write(msgpack.packb({'type': 'scan', 'x': 0, 'y': 0, **$1}))" 2>/dev/null
}

@test "limits: every stage refuses a record that claims too much, or nests too deep" {
    local -a stage
    while read -ra stage; do
        for claim in '\xDB' '\xC6' '\xDD' '\xDF'; do # text, bytes, array, map
            refuses 1 'limit of 64 MiB' limited "${stage[@]}" <(endless "$claim\\x04\\0\\0\\1")
        done
        refuses 1 '16 levels' limited "${stage[@]}" <(endless '' '\221')
    done < <(readers)
}

@test "limits: a record that grows past 64 MiB in small claims" {
    refuses 1 'limit of 64 MiB' limited rssi-select <(endless '\xDD\0\x40\0\0' '\277')
}

@test "limits: a record of millions of small values is not unpacked whole" {
    { printf '\x82\xA4type\xA3fix\xA1a\xDD\x01\x10\0\0' && head -c $((0x1100000)) /dev/zero; } >wide
    for stage in rssi-select rssi-info rssi-export; do
        limited "$stage" wide -o /dev/null
    done
}

@test "limits: 65,536 anchors, in one scan or over many" {
    for stage in rssi-norm rssi2img 'rssi-export --csv'; do
        read -ra stage <<<"$stage"
        refuses 1 '65,?536' limited "${stage[@]}" <(scans "{'rssi': {f'a{i}': -60 for i in range(65537)}}")
        refuses 1 '65,?536' limited "${stage[@]}" <(scans "{'rssi': {f'{n}.{i}': -60 for i in range(999)}}")
    done
}

@test "limits: 16 powers" {
    refuses 1 '16 ' limited rssi-norm <(scans "{'power': n, 'rssi': {'a': -60}}")
}

@test "limits: a model of more than 1 GiB, and a weights file with a vast header" {
    cp "$BATS_FILE_TMPDIR/model" vast
    truncate -s 1025M vast
    refuses 1 'limit' limited locate vast /dev/null
    refuses 1 'limit' limited rssi-norm --from vast <(rssi-sim)
    printf '\0\0\0\x40\0\0\0\0{' >weights
    refuses 1 'limit' limited featx --weights weights /dev/null
}

@test "limits: a floorplan that claims too many pixels" {
    rssi-sim --series 1 -o survey
    for sides in '16385, 1' '12000, 12000'; do
        "$PYTHON" - >plan.png <<END
import struct, sys, zlib
sys.stdout.buffer.write(b"\x89PNG\r\n\x1a\n")
for chunk in b"IHDR" + struct.pack(">2I5B", $sides, 8, 6, 0, 0, 0), b"IDAT", b"IEND":
    sys.stdout.buffer.write(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)))
END
        refuses 1 '16384|million' limited loc-plot coverage --plan plan.png --match pixels survey
    done
}
