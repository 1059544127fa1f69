#!/usr/bin/env bats
load common
load images

FIXTURE=$ROOT/tests/reference/featx.json
REAL_WEIGHTS=${RSSIKIT_WEIGHTS:-${XDG_CACHE_HOME:-$HOME/.cache}/rssikit}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RSSIKIT_WEIGHTS=$PWD
    head -n 1 "$FIXTURE" | pack >image
}

# seed NAME [SEED] writes NAME.safetensors.
seed() {
    "$PYTHON" "$ROOT/tests/tools/seeded_weights.py" "$1" "$1.safetensors" "${2:-1}"
}

# scan ROWS COLUMNS CHANNELS HEX
scan() {
    jq -nc '$ARGS.positional as [$r, $c, $n, $hex] | {type: "scan", rssi: {}, zone: "hall", image:
        ({rows: $r, columns: $c, channels: $n} | map_values(tonumber) + {pixels: {bin: $hex}})}' \
        --args "$@" | pack
}

# matches_timm NAME: the stream on stdin has the fixture's activations.
matches_timm() {
    # shellcheck disable=SC2016 # jq's variables
    holds '($all[] | select(.name == $name)) as $wanted | .[1].features as $got |
        [$got[range(0; $wanted.count; $wanted.step)]] | [., $wanted.samples] | transpose |
        (map(pow(.[0] - .[1]; 2)) | add) < 1e-8 * (map(.[1] * .[1]) | add) and
        ($got | length) == $wanted.count' --arg name "$1" --slurpfile all "$FIXTURE"
}

@test "featx: VGG19, the default, gives timm's activations for seeded weights" {
    seed vgg19
    featx image >out
    conforms <out
    matches_timm vgg19 <out
}

@test "featx: so do VGG16, ResNet50 and DenseNet121" {
    for name in vgg16 resnet50 densenet121; do
        seed "$name"
        featx --features "$name" image | matches_timm "$name"
        rm "$name.safetensors"
    done
}

@test "featx: the pretrained weights give timm's activations" {
    not_sanitized 'the seeded weights run the same code'
    [[ ${REFERENCE_PYTHON-} ]] || skip 'needs REFERENCE_PYTHON with timm'
    local name weights errors=()
    rssi-sim --points 2 --series 1 --powers 3 | rssi2img >images
    for name in vgg19 vgg16 resnet50 densenet121; do
        weights=$REAL_WEIGHTS/$name.safetensors
        [[ -f $weights ]] || continue
        errors+=("$(featx --features "$name" --weights "$weights" images |
            "$REFERENCE_PYTHON" "$ROOT/tests/reference/featx.py" compare "$name" "$weights")")
    done
    ((${#errors[@]})) || skip 'needs weights from fetch-weights'
    printf '%s\n' "${errors[@]}" | tee /dev/stderr | jq -se 'length >= 2 and max < 1e-4'
}

@test "featx: grey is three equal colours, on any number of threads" {
    seed densenet121
    scan 1 2 1 10f0 | RSSIKIT_THREADS=1 featx --features densenet121 | unpack | jq -c .features >grey
    scan 1 2 3 101010f0f0f0 | RSSIKIT_THREADS=3 featx --features densenet121 | unpack |
        jq -c .features | cmp - grey
}

@test "featx: pixels need no weights, and the rest of a record stays" {
    { echo '{"type":"tick","t":1}' | pack && scan 1 2 2 0033ccff; } | featx --features pixels >out
    conforms <out
    holds '.[1].type == "tick" and .[2].zone == "hall" and .[2].image.pixels.bin == "0033ccff" and
        (.[2].features | map(. * 1000 | round)) == [0, 200, 800, 1000]' <out
}

@test "featx: answers each image while its input stays open" {
    scan 1 1 1 ff >one
    answers_live scan one featx --features pixels
}

@test "featx: a model names no path, and knows its weights from others" {
    seed densenet121
    cp densenet121.safetensors private-copy
    rssi-sim --points 3 --series 1 | rssi2img >images
    featx --features densenet121 --weights private-copy images >fitted
    pca --components 2 fitted | mlp-train --arch classic --epochs 1 --validate 0 -o model
    run -1 grep -a private-copy model
    rm densenet121.safetensors
    featx --from model --weights private-copy images | unpack | sed 1d >again
    unpack <fitted | sed 1d | cmp - again
    refuses 1 'run fetch-weights densenet121' locate model images
    seed densenet121 2
    refuses 1 'fitted with other weights of densenet121' featx --from model images
    refuses 1 'fitted with other weights of densenet121' locate model images
    mv private-copy densenet121.safetensors
    locate model images | holds 'map(select(.type == "fix" and .x)) | length == 3'
}

@test "featx: missing, cut, foreign and damaged weights get one line" {
    refuses 1 'weights of vgg19 are not in .*run fetch-weights vgg19' featx image
    refuses 1 'nowhere: cannot open it' featx --weights nowhere image
    refuses 1 'not a regular file' featx --weights . image
    refuses 1 'image: this is not a safetensors file' featx --weights image image
    seed densenet121
    head -c -1 densenet121.safetensors >short
    refuses 1 'short: the file is cut short' featx --features densenet121 --weights short image
    refuses 1 'not the weights of vgg19: .*missing' featx --weights densenet121.safetensors image
    { head -c -4 densenet121.safetensors && printf '\377\377\377\377'; } >nan
    refuses 1 'norm5.running_var holds NaN' featx --features densenet121 --weights nan image
    seed deeper-resnet
    refuses 1 'layer3.6.* too many' featx --features resnet50 --weights deeper-resnet.safetensors image
}

@test "featx: bad images and bad usage get one line" {
    { scan 1 2 1 0000 && scan 2 1 1 0000; } >mixed
    refuses 1 'record 2: an image is 2 x 1 x 1 where the others are 1 x 2 x 1' \
        featx --features pixels mixed
    echo '{"type":"scan","rssi":{"a":-50}}' | pack >raw
    refuses 1 'put rssi2img before' featx --features pixels raw
    seed densenet121
    scan 1 1 2 0000 >two
    refuses 1 '1 or 3 channels, not 2' featx --features densenet121 two
    refuses 2 'pixels have no weights' featx --features pixels --weights x image
    refuses 2 'leave out --features' featx --features pixels --from x image
}
