# shellcheck shell=bash
# Shared by the tests of the image route.

# reference NAME FIELD, from the fixture that tests/reference/zoning.py made with scikit-learn.
reference() {
    jq -r --arg name "$1" "select(.name == \$name).$2" "$ROOT/tests/reference/zoning.json"
}

cloud() {
    # shellcheck disable=SC2048,SC2086 # the fixture has the words in one string
    "$PYTHON" "$ROOT/tests/tools/clouds.py" $*
}

# made JQ: the records that a jq program makes, as a stream.
made() {
    jq -nc "$1" | pack
}

# answers_live TYPE INPUT COMMAND...: it writes such a record while its input is still open.
answers_live() {
    rm -f live.in live.out
    mkfifo live.in live.out
    "${@:3}" <live.in >live.out 3>&- &
    exec 5>live.in 6<live.out
    cat "$2" >&5
    timeout 60 "$PYTHON" -c 'import msgpack, sys
next(record for record in msgpack.Unpacker(sys.stdin.buffer.raw) if record["type"] == sys.argv[1])
' "$1" <&6
    exec 5>&-
    wait $!
    exec 6<&-
}
