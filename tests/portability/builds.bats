#!/usr/bin/env bats
# make test-portability: builds the last commit in other ways, installs it, and compares it with
# the ordinary build. It takes minutes and downloads libraries, so the default suite leaves it out.
load ../common

MODELS=(default classic neighbours images)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    rssi-sim --floors 2 --powers 3 -o survey
    rssi-sim --floors 2 --powers 3 --seed 2 --series 1 -o scans
    regression --epochs 5 survey -o default.model
    regression --recipe classic --epochs 20 survey -o classic.model
    rssi-norm survey | minmax | pca | knn-train -o neighbours.model
    image-classification --features pixels --zones 4 --epochs 3 survey -o images.model
}

# install_from SOURCES [MAKE ARGUMENT]...: installs into ./kit without a warning, and removes them.
install_from() {
    env -u MAKEFLAGS -u BUILD make -C "$1" install PREFIX="$PWD/kit" CFLAGS='-O3 -Werror' "${@:2}" >/dev/null
    rm -rf "$1"
}

clone() {
    git clone -q "file://$ROOT" clone
}

# gives_same_fixes COMMAND...: in place of locate, with models that the ordinary build trained.
gives_same_fixes() {
    local model
    for model in "${MODELS[@]}"; do
        locate "$BATS_FILE_TMPDIR"/{"$model.model",scans} | rssi-export >wanted
        "$@" "$BATS_FILE_TMPDIR"/{"$model.model",scans} | rssi-export >got
        jq -nr --arg model "$model" --slurpfile wanted wanted --slurpfile got got '
            def measures: .x, .y, .z, .radius, .confidence;
            def gap: [map([measures // 0]) | transpose[] | .[0] - .[1] | fabs] | max;
            ([$wanted, $got] | transpose | map(gap) | max) as $gap
            | if ($got | length > 0) and $gap < 1e-3 and
                ($wanted | map(del(measures))) == ($got | map(del(measures)))
            then "# \($model): \($got | length) fixes, largest difference \($gap)"
            else error("\($model): other fixes, by up to \($gap)") end' >&3
    done
}

trains_as_well() {
    kit/bin/rssikit regression --epochs 5 "$BATS_FILE_TMPDIR/survey" -o own.model
    kit/bin/rssikit locate own.model "$BATS_FILE_TMPDIR/scans" | holds "$CLOSE_TO_TRUTH"
}

CLOSE_TO_TRUTH='map(select(.type == "fix") | hypot(.x - .truth.x; .y - .truth.y)) | add / length < 3'

@test "clang, from a clone" {
    unset RSSIKIT_STAGES
    clone
    install_from clone CC=clang
    grep -qa 'clang version' kit/libexec/rssikit/locate
    gives_same_fixes kit/bin/rssikit locate
    trains_as_well
}

@test "msgpack-c 6, from the archive of make dist" {
    unset RSSIKIT_STAGES
    type micromamba || skip 'needs micromamba, to fetch msgpack-c 6'
    local library=$BUILD/portability/msgpack
    [[ -d $library ]] || micromamba create --quiet --yes -p "$library" -c conda-forge 'libmsgpack-c=6'
    tar -xf "$(env -u MAKEFLAGS make --no-print-directory -C "$ROOT" dist BUILD="$PWD")"
    PKG_CONFIG_PATH=$library/lib/pkgconfig install_from rssikit-*/ LDFLAGS="-Wl,-rpath,$library/lib"
    ldd kit/libexec/rssikit/locate | grep "libmsgpack-c.* => $library"
    gives_same_fixes kit/bin/rssikit locate
    trains_as_well
}

@test "aarch64, under emulation" {
    "$BATS_TEST_DIRNAME/arm-libraries" "$BUILD/portability/arm64"
    local arm=$BUILD/portability/arm64/root libraries=/usr/lib/aarch64-linux-gnu
    clone
    PKG_CONFIG_SYSROOT_DIR=$arm \
        PKG_CONFIG_LIBDIR=$arm$libraries/pkgconfig:$arm$libraries/openblas-pthread/pkgconfig:$arm/usr/share/pkgconfig:$arm/usr/lib/pkgconfig \
        install_from clone CC="aarch64-linux-gnu-gcc --sysroot=$arm" AR=aarch64-linux-gnu-ar \
        CPPFLAGS="-isystem $arm/usr/include/aarch64-linux-gnu -isystem $arm/usr/include"
    on_arm() {
        OPENBLAS_NUM_THREADS=1 qemu-aarch64 -L "$arm" \
            -E LD_LIBRARY_PATH="$arm$libraries/openblas-pthread" "kit/libexec/rssikit/$1" "${@:2}"
    }
    gives_same_fixes on_arm locate
    on_arm rssi-export --csv "$BATS_FILE_TMPDIR/survey" | on_arm rssi-import | on_arm rssi-norm |
        on_arm minmax | on_arm pca | on_arm knn-train -o own.model
    locate own.model "$BATS_FILE_TMPDIR/scans" | holds "$CLOSE_TO_TRUTH"
}
