#!/usr/bin/env bats
# The unit programs try each instruction set that this processor has. These tests build them again
# for the ones that it may lack.
load common

# run_units COMPILER RUNNER [MAKE ARGUMENT]...
run_units() {
    local compiler=$1 runner=$2 unit
    shift 2
    local -a sources programs=()
    mapfile -t sources < <(cd "$ROOT" && printf '%s\n' lib/base/{failure,memory,text}.c \
        lib/math/{kernels,matrix,random,selection,threads}.c lib/nn/*.c | grep -Ev 'saved|train|rate_test')
    for unit in product arrays layers places; do
        programs+=("$PWD/tests/unit/$unit")
    done
    env -u MAKEFLAGS make -C "$ROOT" BUILD="$PWD" CC="$compiler" CFLAGS=-O1 PACKAGE_CFLAGS= \
        LIBRARIES=-lm LIB_SOURCES="${sources[*]}" "$@" "${programs[@]}" >/dev/null
    for unit in "${programs[@]}"; do
        "$runner" "$unit"
    done
}

@test "kernels: NEON agrees with plain loops, under emulation" {
    not_sanitized 'builds its own programs'
    type aarch64-linux-gnu-gcc qemu-aarch64 || skip 'needs gcc-aarch64-linux-gnu and qemu-user'
    run_units aarch64-linux-gnu-gcc qemu-aarch64 LDFLAGS=-static >out
    [[ $(<out) == 'baseline: 4 lanes' ]]
}

@test "kernels: the tiles of AVX-512 agree with plain loops, in plain C on any processor" {
    not_sanitized 'builds its own programs'
    run_units gcc env ISA_FLAGS_baseline='-DLANES=16 -O1 -Wno-psabi' KERNEL_FLAGS=-ffp-contract=fast >out
    grep -qx 'baseline: 16 lanes' out
}

@test "kernels: RSSIKIT_ISA chooses a narrower set" {
    grep -qw fma /proc/cpuinfo && grep -qw avx2 /proc/cpuinfo || skip 'needs AVX2'
    RSSIKIT_ISA=baseline network-case run mlp >unfused
    RSSIKIT_ISA=avx2 network-case run mlp >fused
    run -1 cmp unfused fused
}
