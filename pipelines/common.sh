# shellcheck shell=bash
# Sourced by every pipeline: finds the stages and parses options.

set -Eeuo pipefail
export LC_NUMERIC=C

pipeline=${0##*/}
pipelines=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
if [[ -x $pipelines/rssi-norm ]]; then # installed beside the stages
    PATH=$pipelines:$PATH
else
    PATH=$pipelines:${pipelines%/*}/build/bin:$PATH
fi
PATH=${RSSIKIT_STAGES:+$RSSIKIT_STAGES:}$PATH

declare -A given=() option_argument=() option_array=() option_letter=()
option_help=''
operands=()

# The text without its controls. The locale may not know the two-byte ones, so it goes by bytes.
printable() {
    local LC_ALL=C
    local text=${1//[[:cntrl:]]/?}
    printf %s "${text//$'\xC2'[$'\x80'-$'\x9F']/?}"
}

die() {
    printf '%s: %s\n' "$pipeline" "$(printable "$1")" >&2
    exit "${2:-1}"
}

usage_error() {
    die "$1; see $pipeline --help" 2
}

# A stage's bad usage is the pipeline's too, although the stages after it end with status 1.
trap '[[ " ${PIPESTATUS[*]} " != *" 2 "* ]] || exit 2' ERR

# A failure makes every later stage fail too. After this call only the first one says so: it takes
# the single byte that this descriptor holds. Call it again before each further chain.
report_first_failure_only() {
    exec 9<<<''
    export RSSIKIT_REPORT_FD=9
}

# option [-L] NAME ARGUMENT ARRAY HELP declares --NAME. Its value lands in ${given[NAME]}, and the
# option is appended to ARRAY, to be passed on to a stage. Write - for no ARGUMENT or no ARRAY.
# An ARGUMENT such as 'a|b' lists the choices.
option() {
    local letter='    ' line
    if [[ $1 == -? ]]; then
        option_letter[$1]=$2
        letter="$1, "
        shift
    fi
    option_argument[$1]=$2
    option_array[$1]=$3
    printf -v line '  %s%-26s %s\n' "$letter" "--$1 ${2#-}" "$4"
    option_help+=$line
}

take_option() {
    local name=$1 value=$2 argument=${option_argument[$1]}
    if [[ $argument == *'|'* && ($value == *'|'* || "|$argument|" != *"|$value|"*) ]]; then
        usage_error "--$name is one of ${argument//|/, }, not '$value'"
    fi
    # shellcheck disable=SC2034 # read by the pipelines
    given[$name]=$value
    if [[ ${option_array[$name]} != - ]]; then
        local -n passed=${option_array[$name]}
        passed+=("--$name")
        [[ $argument == - ]] || passed+=("$value")
    fi
}

# parse_options OPERANDS SUMMARY "$@" fills ${given[@]}, the options' arrays and ${operands[@]}.
parse_options() {
    local usage=$1 summary=$2 word name
    shift 2
    option help - - 'show this help'
    option version - - 'show the version'
    while (($#)); do
        word=$1
        shift
        case $word in
        --) operands+=("$@") && break ;;
        --help)
            printf 'Usage: %s [OPTION]... %s\n%s\n\n%s' "$pipeline" "$usage" "$summary" "$option_help"
            exit
            ;;
        --version)
            word=$(rssi-norm --version)
            echo "$pipeline ${word#* }"
            exit
            ;;
        --?*) name=${word#--} name=${name%%=*} ;;
        -?*) name=${option_letter[$word]-} ;;
        *) operands+=("$word") && continue ;;
        esac
        [[ $name && ${option_argument[$name]-} ]] || usage_error "unknown option $word"
        if [[ ${option_argument[$name]} == - ]]; then
            [[ $word != *=* ]] || usage_error "--$name takes no value"
            take_option "$name" yes
        elif [[ $word == *=* ]]; then
            take_option "$name" "${word#*=}"
        else
            (($#)) || usage_error "--$name needs a value"
            take_option "$name" "$1"
            shift
        fi
    done
    report_first_failure_only
}
