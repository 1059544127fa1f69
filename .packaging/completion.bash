# shellcheck shell=bash
# Completes rssikit's stages, their options and the options' choices, all from their own help.

_rssikit_stages() {
    "$1" help | awk '/^  [a-z]/ { print $1 }'
}

_rssikit() {
    local launcher=${1/#\~\//$HOME/} word=$2 before=$3 words=''
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words="help path $(_rssikit_stages "$launcher")"
    elif [[ ${COMP_WORDS[1]} == help ]]; then
        words="tour formats stream $(_rssikit_stages "$launcher")"
    else
        words=$("$launcher" "${COMP_WORDS[1]}" --help 2>/dev/null | awk -v word="$word" -v before="$before" '
            sub(/^  (-., |    )--/, "--") {
                if (word ~ /^-/) print $1
                else if ($1 == before && gsub(/\|/, " ", $2)) print $2
            }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _rssikit rssikit
