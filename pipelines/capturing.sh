# shellcheck shell=bash
# Runs a capture command ahead of a chain of stages, so that stopping leaves every stream whole.

stopping=''

check_capture() {
    command -v -- "$1" >/dev/null || usage_error "the capture command '$1' is not found"
}

# A trapped signal cuts `wait` short; this waits on, and returns the job's own status.
wait_out() {
    local status
    while true; do
        wait "$1" && return || status=$?
        ((status > 128)) || break
        kill -0 "$1" 2>/dev/null || break
    done
    wait "$1"
}

# What Ctrl-C does once the command has been asked to stop: nothing, then SIGINT, then SIGKILL.
insist() {
    case $stopping in
    '') stopping=yes ;;
    yes) stopping=now && kill -INT -- "-$1" ;;
    *) kill -KILL -- "-$1" ;;
    esac 2>/dev/null || true
}

# capture_into CHAIN SECONDS COMMAND... runs `COMMAND | CHAIN` until the command ends, the time is
# up or a signal comes. The command then gets one SIGINT, and the chain drains. A signal also sets
# $stopping.
capture_into() {
    local chain=$1 seconds=$2 capture reader timer status=0 capture_status=0
    shift 2
    trap 'stopping=yes' INT TERM HUP
    # In a session of its own, the command hears no Ctrl-C but the one passed on below.
    # It also gets one if this shell is killed outright.
    exec 3< <(exec setsid env --default-signal=INT setpriv --pdeathsig INT -- "$@" </dev/null 4>&-)
    capture=$!
    (
        trap '' INT TERM HUP
        "$chain"
    ) <&3 3<&- &
    reader=$!
    exec 3<&-
    setpriv --pdeathsig TERM sleep "$seconds" >/dev/null 2>&1 4>&- &
    timer=$!

    [[ $stopping ]] || wait -n "$reader" "$timer" 2>/dev/null || true
    kill "$timer" 2>/dev/null || true
    trap 'insist "$capture"' INT
    # A command that has only just started has no group yet.
    until kill -INT -- "-$capture" 2>/dev/null || ! kill -0 "$capture" 2>/dev/null; do
        sleep 0.01 || true
    done
    wait_out "$reader" || status=$?
    wait_out "$capture" || capture_status=$?
    trap - INT TERM HUP
    # A command that our own signal ended has not failed, if what it wrote was whole.
    ((capture_status == 0 || capture_status > 128)) || status=$capture_status
    return "$status"
}
