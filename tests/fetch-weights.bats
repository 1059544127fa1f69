#!/usr/bin/env bats
# Everything here talks to tests/tools/hub.py on loopback.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RSSIKIT_WEIGHTS="$PWD/my weights"
    file=$RSSIKIT_WEIGHTS/vgg19.safetensors
    seq 10000 19999 >served
}

fetch_from() {
    "$PYTHON" "$ROOT/tests/tools/hub.py" served "$1" fetch-weights "${@:2}"
}

@test "fetch-weights: stores the file, prints its path, and does not ask again" {
    [[ $(fetch_from whole vgg19) == "$file" ]]
    cmp served "$file"
    grep -q '^GET /timm/vgg19.tv_in1k/resolve/main/model.safetensors' hub.log
    rm hub.log
    [[ $(fetch_from refuse vgg19) == "$file" && ! -e hub.log ]]
}

@test "fetch-weights: puts it where featx looks" {
    unset RSSIKIT_WEIGHTS
    export HOME=$PWD/home XDG_CACHE_HOME=
    [[ $(fetch_from whole vgg19) == "$HOME/.cache/rssikit/vgg19.safetensors" ]]
    refuses 1 'home/.cache/rssikit/vgg19.safetensors: this is not a safetensors' featx /dev/null
    XDG_CACHE_HOME=$PWD/cache
    [[ $(fetch_from whole vgg19) == "$PWD/cache/rssikit/vgg19.safetensors" ]]
    refuses 1 '/cache/rssikit/vgg19.safetensors: this is not a safetensors' featx /dev/null
}

@test "fetch-weights: a cut download is not used, and goes on where it stopped" {
    refuses 1 'cannot fetch vgg19 .*run this again' fetch_from cut vgg19
    [[ ! -e $file ]]
    fetch_from whole vgg19
    grep -q '^GET /storage bytes=30000-' hub.log
    cmp served "$file"
    [[ ! -e $file.part ]]
}

@test "fetch-weights: starts afresh when the part is no use" {
    mkdir "$RSSIKIT_WEIGHTS"
    head -c 100 served >"$file.part"
    fetch_from no-ranges vgg19
    cmp served "$file"
    for size in 100 70000; do
        rm "$file"
        head -c "$size" /dev/zero >"$file.part"
        fetch_from whole vgg19
        cmp served "$file"
    done
}

@test "fetch-weights: replaces a damaged file" {
    fetch_from whole vgg19
    truncate -s 10 "$file"
    fetch_from whole vgg19
    cmp served "$file"
}

@test "fetch-weights: keeps nothing that fails its check" {
    refuses 1 'right SHA-256' fetch_from corrupt vgg19
    refuses 1 'states no SHA-256' fetch_from no-digest vgg19
    refuses 1 'right SHA-256' fetch_from whole resnet50 # whatever the server says of it
    [[ -z $(ls -A "$RSSIKIT_WEIGHTS") ]]
}

@test "fetch-weights: a refusal, a wrong name and an unusable folder get one line" {
    refuses 1 'cannot fetch vgg19 .*403' fetch_from refuse vgg19
    refuses 1 'cannot fetch vgg16 .*403' fetch_from refuse vgg16
    refuses 2 "not '../vgg19'" fetch_from whole ../vgg19
    refuses 2 'name the weights' fetch_from whole
    RSSIKIT_WEIGHTS=$PWD/served/below refuses 1 'cannot write to' fetch_from whole vgg19
}
