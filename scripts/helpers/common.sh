# shellcheck shell=bash
# What the entry scripts share. Sourcing it moves to the repository's root.
set -euo pipefail

script=$(realpath "$0")
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../.."
source scripts/helpers/packages.sh
source scripts/helpers/prefixes.sh
source scripts/helpers/tally.sh

say() {
    echo "==> $*"
}

die() {
    echo "${script#"$PWD"/}: $*" >&2
    exit 1
}

# Prints the comment at the top of the script, and exits: with 0 when the argument asked for that.
usage() {
    local text
    text=$(sed -n '2,/^[^#]/s/^# \?//p' "$script")
    if [[ $1 == -h || $1 == --help ]]; then
        echo "$text"
        exit 0
    fi
    printf 'Unexpected argument: %s\n%s\n' "$1" "$text" >&2
    exit 2
}

# Runs a command, and shows its output only when it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# configure FOLDER [MESON_OPTION...]
configure() {
    if [[ " $* " == *' -Dtests=enabled '* ]]; then
        set -- "$@" "-Drigs=$(installed_rigs)"
    fi
    if [[ -f $1/build.ninja ]]; then
        # Meson refuses an option that is newer than the folder's build.ninja.
        (($# == 1)) || { quietly ninja -C "$1" build.ninja && quietly meson configure "$@"; }
        return
    fi
    mkdir -p "$1"
    printf "[binaries]\npython3 = '%s'\n" "$(find_python)" >"$1/python.ini"
    quietly meson setup --native-file "$1/python.ini" "$@"
}

# build FOLDER [TARGET...]
build() {
    say "Building in $1"
    if [[ -t 1 ]]; then
        ninja -C "$@"
    else
        quietly ninja -C "$@"
    fi
}

# configure_tests FOLDER [MESON_OPTION...] is for any folder but `build`, which users install from.
configure_tests() {
    configure "$1" -Dtests=enabled -Dinvariants=true "${@:2}"
}

# test_build FOLDER everyday|slow|full_only|rigs|MODEL [MESON_OPTION...] builds and tests, and adds
# to the tally. MODEL is one of the rigs. `full_only` is the slow tests that CI leaves out, and `slow`
# the others.
test_build() {
    local folder=$1 selection=(--suite "$2")
    if [[ $2 == everyday ]]; then
        selection=(--no-suite slow --no-suite rigs)
    elif [[ $2 == slow ]]; then
        selection+=(--no-suite full_only)
    fi
    if ! configure_tests "$folder" "${@:3}" || ! build "$folder"; then
        tally failed "building in $folder"
        return
    fi
    say "Running the $2 tests in $folder"
    rm -f "$folder/meson-logs/testlog.json"
    local status=0
    meson test -C "$folder" --no-rebuild --print-errorlogs "${selection[@]}" || status=$?
    python3 scripts/helpers/read_test_log.py "$folder" "$status" >>"$YOKE_TALLY"
}

test_with_address_sanitizer() {
    CC=gcc test_build build-asan everyday -Dwerror=true -Db_sanitize=address,undefined
}
