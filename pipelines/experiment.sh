# shellcheck shell=bash
# Sourced by report: the published image experiment, under its own protocol and under a stricter one.
# shellcheck disable=SC2154 # report sets the options, $work and $survey

# cluster FILE EXTRACTOR VARIANT [KMEANS OPTION]...: a variant is one power, or fusion.
cluster() {
    local power=(--power "$3")
    [[ $3 != fusion ]] || power=()
    rssi-select --unset zone "$1" | rssi2img "${power[@]}" -o "$work/images" &&
        featx --features "$2" "$work/images" | pca | kmeans --by scan "${seed[@]}" "${@:4}"
}

classify() {
    cnn-train --arch "$arch" "${epochs[@]}" "${seed[@]}" "$@"
}

# published and strict take a VARIANT and kmeans's options, and leave $run.{zones,model,fixes}.
published() {
    local sixth=(rssi-select --hold-out group --share 0.1667 "${seed[@]}" "$run.zones")
    cluster "$survey" "$extractor" "$@" >"$run.zones"
    "${sixth[@]}" --part train | classify -o "$run.model"
    "${sixth[@]}" --part test | locate -o "$run.fixes" "$run.model"
}

strict() {
    local power=(--where "power=$1")
    [[ $1 != fusion ]] || power=()
    cluster "$work/earlier" "$extractor" "$@" >"$run.zones"
    classify -o "$run.model" "$run.zones"
    rssi-select "${power[@]}" "$work/later" | locate -o "$run.fixes" "$run.model"
}

zone_map() { # TITLE FILE
    picture 350 "$1" zones "${plan[@]}" ${floor:+--floor "$floor"} "$2"
}

# The fusion goes first: its number of zones serves each power, so that their hit rates compare.
describe_protocol() {
    local zones=(${given[zones]:+--zones "${given[zones]}"}) columns=() variant name run
    for variant in fusion $(values power "$survey"); do
        run=$work/$1.$variant name="power $variant"
        [[ $variant != fusion ]] || name=fusion
        doing "images, $1 protocol: $name"
        "$1" "$variant" "${zones[@]}"
        zones=(--zones "$(count zone "$run.zones")")
        columns+=(--name "$name" "$run.fixes")
        element h4 "${name^}"
        pictures_start
        each_floor "$run.zones" zone_map "${zones[1]} zones" "$run.zones"
        picture 330 Loss loss "$run.model"
        picture 330 Accuracy accuracy "$run.model"
        picture 330 'Held-out images' confusion --label zone "$run.fixes"
        pictures_end
    done >"$work/variants.html"
    element p "There are ${zones[1]} zones. Each scan in this table is one image."
    loc-eval --html "${columns[@]}"
    cat "$work/variants.html"
}

describe_extractors() {
    local name missing='' zones=(--zones "$(count zone "$work/published.fusion.zones")")
    element h3 'Zones from each extractor'
    pictures_start
    for name in pixels vgg19 vgg16 resnet50 densenet121; do
        doing "images: zones from $name"
        if cluster "$survey" $name fusion "${zones[@]}" >"$work/zones" 2>/dev/null; then
            each_floor "$work/zones" zone_map $name "$work/zones"
        else
            missing+=" $name"
        fi
    done
    pictures_end
    [[ ! $missing ]] || element p "For the others there were no usable weights: fetch-weights$missing"
}

run_experiment() {
    local extractor=${given[features]-pixels} arch=${given[arch]-compact} kind=series
    local -A features=([pixels]='their own pixels') held=([series]='Whole series' [auto]='Whole places or stretches of time')
    (($(count series "$survey") > 1)) || kind=auto
    rssi-select --hold-out $kind --part train "${seed[@]}" -o "$work/earlier" "$survey"
    rssi-select --hold-out $kind --part test "${seed[@]}" -o "$work/later" "$survey"
    describe_protocol published >"$work/published.html"
    describe_protocol strict >"$work/strict.html"

    element p "Each series of readings becomes an image, for each power alone and for their fusion." \
        "Here the images are clustered into zones by ${features[$extractor]-the features of $extractor}," \
        "and the classifier is the $arch network."
    [[ $extractor/$arch == vgg19/classic ]] || element p 'The publication used VGG19 and the' \
        'classic network, which take far longer. To repeat that, run report with' \
        '--features vgg19 --arch classic.'
    pictures_start
    picture 520 'Fused images, by zone' images "$work/published.fusion.zones"
    [[ ${given[zones]-} ]] || picture 400 'Choice of the number of zones' k "$work/published.fusion.model"
    picture 400 'Learning-rate test' rate "$work/published.fusion.model"
    pictures_end
    element h3 'The published protocol'
    element p 'All images are clustered, then a sixth are held out and scored against their own' \
        'clusters. The clustering has seen them, so this says little about place.'
    cat "$work/published.html"
    element h3 'The strict protocol'
    element p "${held[$kind]} are held out before anything is fitted. A point's zone is the one that" \
        "most of its training images fell in. A held-out image is scored against its point's zone," \
        "and in metres from the answered zone's centre."
    cat "$work/strict.html"
    [[ ${given[features]-} ]] || ((!has_coordinates)) || describe_extractors
}

# A survey may have several powers and yet make no images; the rest of its page still stands.
describe_experiment() {
    local status
    element h2 'The image experiment'
    set +e
    trap - ERR
    (
        set -e
        run_experiment >"$work/experiment.html"
    )
    status=$?
    set -e
    if ((status == 0)); then
        cat "$work/experiment.html"
    elif [[ ${given[features]-}${given[arch]-}${given[zones]-} ]] || ((status > 128)); then
        exit "$status"
    else
        element 'p class="notice"' "It could not be run on this survey. $(last_note)"
        echo "$pipeline: left out the image experiment: $(last_note)" >&3
    fi
}
