# shellcheck shell=bash
# Sourced by report: the pieces of a self-contained HTML page. Pictures pass through $work.
# shellcheck disable=SC2154

escaped() {
    LC_ALL=C tr -d '\000-\010\013-\037\177' |
        LC_ALL=C sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'
}

# element TAG TEXT...
element() {
    printf '<%s>%s</%s>\n' "$1" "$(escaped <<<"${*:2}")" "${1%% *}"
}

page_start() {
    cat <<'END'
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff;
    max-width: 1320px; margin: 0 auto; padding: 24px 24px 64px; }
h1 { font-size: 30px; margin: 8px 0; overflow-wrap: anywhere; }
h2 { font-size: 23px; margin: 48px 0 8px; padding-top: 16px; border-top: 1px solid #d1d6db; }
h3 { font-size: 18px; margin: 36px 0 8px; }
h4 { font-size: 16px; margin: 20px 0 0; }
p { max-width: 50em; margin: 8px 0; }
.notice { background: #fff4d6; border-left: 4px solid #e69f00; padding: 8px 14px; }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 16px 0;
    font-size: 15px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 0 3px 32px; text-align: right; white-space: pre;
    border-bottom: 1px solid #e4e7eb; }
th:first-child { padding-left: 0; text-align: left; font-weight: normal; }
tr:first-child th { border-bottom-color: #59636e; }
.pictures { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 12px 0;
    margin: 8px -14px; }
img { max-width: 100%; height: auto; break-inside: avoid; }
details { margin-top: 48px; color: #59636e; }
pre { white-space: pre-wrap; font-size: 13px; }
</style>
END
    element title "$1"
    element h1 "$1"
}

# picture WIDTH TITLE PICTURE [ARGUMENT]... runs loc-plot at twice the size, for sharp screens.
picture() {
    local high low
    loc-plot --width "$1" --title "$2" --zoom 2 -o "$work/picture.png" "${@:3}"
    read -r high low < <(od -An -j18 -N2 -tu1 "$work/picture.png") # its width
    printf '<img alt="%s" width="%d" src="data:image/png;base64,' \
        "$(escaped <<<"$2")" $(((256 * high + low) / 2))
    base64 -w 0 "$work/picture.png"
    echo '">'
}

pictures_start() {
    echo '<div class="pictures">'
}

pictures_end() {
    echo '</div>'
}
