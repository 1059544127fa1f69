#!/usr/bin/env bats
load common

# at X,Y[,MORE FIELDS]...: scans that are numbered in `n`.
at() {
    local place x y more n=0
    for place in "$@"; do
        IFS=, read -r x y more <<<"$place"
        echo "{\"type\":\"scan\",\"rssi\":{},\"n\":$((++n)),\"x\":$x,\"y\":$y${more:+,$more}}"
    done | pack
}

keeps() {
    holds "map(.n // empty) == [$1]"
}

@test "dedup: keeps points 1.5 m apart in input order, with all their records, and counts the rest" {
    at 0,0 1,0 2,0 0,0 0,1.5 1,0 2,0 | dedup 2>err | keeps 1,3,4,5,7
    grep 'kept 3 points; dropped 2 records' err
}

@test "dedup: floors are apart, height counts, and records without a position pass" {
    at 0,0,'"floor":1' 0.5,0,'"floor":2' 1,0,'"floor":1' | dedup | keeps 1,2
    at 0,0,'"z":0' 0,0,'"z":1' 0,0,'"z":2' | dedup | keeps 1,3
    printf '{"type":"packet","anchor":"a","rssi":-50,%s}\n' '"n":1,"x":0,"y":0' '"n":2,"zone":"hall"' \
        '"n":3,"x":1,"y":0' | pack | dedup | keeps 1,2
}

@test "dedup: the threshold is in metres, also for pixels and northings" {
    at 0,0 14,0 15,0 >pixels
    dedup --metres-per-unit 0.1 pixels | tee scaled | keeps 1,3
    dedup --threshold 2 scaled | keeps 1
    refuses 1 '0.1 metres a unit, not 2' dedup --metres-per-unit 2 scaled
    at -7600,4864900 -7600,4864901.4 -7600,4864901.5 | dedup | keeps 1,3
    at 0,0 0,1e-6 0,0 | dedup --threshold 0 | keeps 1,2,3
}

@test "dedup: agrees with comparing every pair" {
    "$PYTHON" - <<'END'
import math, msgpack, random
random.seed(1)
kept = []
with open("points", "wb") as points:
    for n in range(1500):
        floor, x, y = random.randrange(2), random.uniform(-15, 15), random.uniform(-15, 15)
        if all(f != floor or math.dist(place, (x, y)) >= 1.5 for _, f, place in kept):
            kept.append((n, floor, (x, y)))
        points.write(msgpack.packb(dict(type="scan", rssi={}, n=n, floor=floor, x=x, y=y)))
print(*(n for n, _, _ in kept), sep=",", file=open("wanted", "w"))
END
    dedup points | keeps "$(<wanted)"
}

@test "dedup: a point on the edge of the search's squares is kept once" {
    at 0,3 0,3 0.01,3 3,0 3,0.01 | dedup --threshold 0.2 | keeps 1,2,4
}
