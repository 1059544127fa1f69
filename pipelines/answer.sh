# shellcheck shell=bash
# The chain from readings to fixes, which live and replay share.

inputs=() selecting=() locating=() tracking=()
option device NAME selecting 'use only this device; repeat it'
option track - - 'follow each device through time, which is steadier and more accurate'
option away SECONDS tracking 'with --track, report a device as away after this much silence'
option ignore ANCHOR locating 'answer without this dead or moved anchor; repeat it'
option through COMMAND - "run the model's own steps and then COMMAND before locate"

# Takes the model from the operands and checks it, before anything is started.
take_model() {
    ((${#operands[@]})) || usage_error 'name a model'
    model=${operands[0]}
    operands=("${operands[@]:1}")
    [[ ${given[track]-} || ${#tracking[@]} == 0 ]] || usage_error "${tracking[0]} needs --track"
    steps=$(locate --print-steps -- "$model")
}

# scan_readings [OPTION]...: makes scans of ${inputs[@]} or stdin, as the survey's were made.
scan_readings() {
    if ((${#selecting[@]})); then
        rssi-select "${selecting[@]}" -- "${inputs[@]}" | rssi-scan --from "$model" "$@"
    else
        rssi-scan --from "$model" "$@" -- "${inputs[@]}"
    fi
}

# Chains the named steps as the model fitted them, and then the user's command.
run_through() {
    if (($#)); then
        "$1" --from "$model" | run_through "${@:2}"
    else
        # The command outlives Ctrl-C, as the stages do, and ends with its input.
        MODEL=$model env --ignore-signal=INT bash -o pipefail -c "${given[through]}"
    fi
}

locate_scans() {
    if [[ ${given[through]-} ]]; then
        # shellcheck disable=SC2086 # one stage's name on each line
        run_through $steps | locate "${locating[@]}" "$@" -- "$model"
    else
        locate "${locating[@]}" "$@" -- "$model"
    fi
}

# Scans in, fixes out. The arguments go to the last stage.
find_fixes() {
    if [[ ${given[track]-} ]]; then
        locate_scans --belief | loc-track "${tracking[@]}" "$@"
    else
        locate_scans "$@"
    fi
}

answer() {
    if [[ -t 1 && $# == 0 ]]; then
        find_fixes | rssi-export --jsonl
    else
        find_fixes "$@"
    fi
}
