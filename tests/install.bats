#!/usr/bin/env bats
# These install the programs that are already built. portability/ builds them anew from a clone.
# shellcheck disable=SC2016 # the quoted commands are for another shell
load common

# clone_make ARGUMENT...: runs make in a clone of the last commit, which is gone afterwards.
clone_make() {
    git clone -q --depth 1 "file://$ROOT" clone
    mkdir clone/build
    ln -s "$BUILD/bin" clone/build/bin
    env -u MAKEFLAGS -u BUILD make -C clone -o all MAKE=true "$@"
    find clone/build -maxdepth 1 -type f -exec mv -t . {} +
    rm -rf clone
}

setup_file() {
    [[ ! ${SANITIZED-} ]] && git -C "$ROOT" rev-parse HEAD >/dev/null || return 0
    cd "$BATS_FILE_TMPDIR" || return
    export PREFIX="$PWD/a prefix"
    (umask 077 && clone_make install)
}

setup() {
    not_sanitized 'installs the ordinary programs'
    [[ -d $BATS_FILE_TMPDIR/'a prefix' ]] || skip 'needs a git checkout'
    cd "$BATS_TEST_TMPDIR" || return
}

# as_user PREFIX COMMAND: runs it with nothing of the toolkit on PATH but the launcher.
as_user() {
    env -i HOME="$PWD" PATH="$1/bin:$PWD/system/bin:/usr/bin:/bin" bash -eo pipefail -c "$2"
}

trains_and_locates() {
    as_user "$1" 'rssikit rssi-sim --series 1 | rssikit rssi-export --csv >survey.csv
        rssikit rssi-import survey.csv | rssikit regression --epochs 3 --validate 0 -o site.model
        rssikit rssi-sim --seed 2 --scattered 50 | rssikit replay site.model' >fixes
    holds 'map(select(.type == "fix") | hypot(.x - .truth.x; .y - .truth.y)) |
        length == 50 and add / length < 5' <fixes
}

@test "install: with the checkout gone it trains and locates, and every stage starts" {
    trains_and_locates "$PREFIX"
    as_user "$PREFIX" 'for stage in $(rssikit help | awk "/^  [a-z]/ { print \$1 }"); do
        rssikit "$stage" --version; done' >versions
    (($(wc -l <versions) == $(find "$PREFIX/libexec" -type f ! -name '*.sh' | wc -l)))
    run -0 find "$PREFIX" ! -perm -o=r
    [[ ! $output ]]
}

@test "install: the system's own locate and its page are not hidden" {
    [[ $(ls "$PREFIX/bin") == rssikit ]]
    mkdir -p system/bin system/share/man/man1
    printf '#!/bin/sh\necho theirs\n' | install /dev/stdin system/bin/locate
    [[ $(as_user "$PREFIX" locate) == theirs ]]
    printf '.TH LOCATE 1\n.SH NAME\nlocate \\- theirs\n' >system/share/man/man1/locate.1
    cp -r "$PREFIX/share/man" ours
    mandb --quiet "$PWD/ours:$PWD/system/share/man"
    export MANPATH=$PWD/ours:$PWD/system/share/man
    [[ $(man -aw locate) == "$PWD/system/share/man/man1/locate.1" ]]
    [[ $(whatis locate) == 'locate (1) '*'- theirs' ]]
    whatis rssikit-minmax | grep -q 'scale each column'
    mandoc -T lint -W warning ours/man?/*
}

@test "rssikit: help, path, version, and a stage of the user's" {
    as_user "$PREFIX" 'rssikit help minmax' >page
    grep -q '^RSSIKIT-MINMAX(1)' page
    grep -q '^ *rssikit minmax \[--shared\]' page
    grep -q '^ *minmax reads scans' page
    as_user "$PREFIX" 'rssikit help formats' | grep '^RSSIKIT-FORMATS(5)'
    as_user "$PREFIX" 'rssikit help' | grep '^  minmax  *scale each column'
    [[ $(as_user "$PREFIX" 'PATH=$(rssikit path):$PATH; type -p locate') == "$PREFIX/libexec/rssikit/locate" ]]
    ln -s "$PREFIX/bin/rssikit" link
    [[ $(./link --version) =~ ^rssikit\ [0-9.]+$ ]]
    for name in nothing common.sh ../../bin/rssikit; do
        refuses 2 'no stage is called' ./link "$name"
    done
    refuses 2 "no page on 'nothing'" ./link help nothing
    refuses 1 'No such file' ./link locate missing
    printf '#!/bin/sh\necho "mine $1"\n' | install -D /dev/stdin mine/minmax
    [[ $(RSSIKIT_STAGES=mine ./link minmax 'a b') == 'mine a b' ]]
}

@test "rssikit: bash completes stages, options and choices" {
    # shellcheck source=../.packaging/completion.bash
    source "$PREFIX/share/bash-completion/completions/rssikit"
    offered() {
        COMP_WORDS=("$PREFIX/bin/rssikit" "$@") COMP_CWORD=$#
        _rssikit "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    [[ $(offered mqtt) == 'mqtt-capture mqtt-publish' ]]
    [[ $(offered help for) == formats ]]
    [[ $(offered minmax --o) == --output ]]
    [[ $(offered regression --recipe '') == 'default classic' ]]
    [[ $(offered rssi-import --decimal = c) == comma ]]
    [[ ! $(offered minmax --from '') ]] # which leaves it to the names of files
}

@test "install: DESTDIR stages it, and uninstall removes only what was installed" {
    clone_make install DESTDIR="$PWD/stage" PREFIX=/opt/kit
    diff -r stage/opt/kit "$PREFIX"
    touch stage/opt/kit/{bin/other,libexec/rssikit/mine}
    clone_make uninstall DESTDIR="$PWD/stage" PREFIX=/opt/kit
    [[ $(find stage -type f -printf '%f\n' | sort | xargs) == 'mine other' ]]
    [[ ! -e stage/opt/kit/share/rssikit ]]
}

@test "deb: the package names its libraries, and trains and locates" {
    type dpkg-shlibdeps || skip 'needs dpkg-dev'
    clone_make deb
    dpkg-deb --field rssikit_*.deb Depends | grep 'libcairo2.*libmosquitto1'
    dpkg-deb --extract rssikit_*.deb root
    trains_and_locates "$PWD/root/usr"
    as_user "$PWD/root/usr" 'rssikit help minmax' | grep '^RSSIKIT-MINMAX(1)'
}

@test "dist: the archive holds the last commit under one folder" {
    clone_make dist
    tar -tf rssikit-*.tar.gz | grep -v '/$' | sed 's|^rssikit-[0-9.]*/||' | sort >packed
    git -C "$ROOT" ls-tree -r --name-only HEAD | sort | diff - packed
}
