# shellcheck shell=bash
# Counts results across scripts, in the file $YOKE_TALLY. Sourced by common.sh.

# The outermost script that calls this ends with the totals, and fails when anything did.
start_tally() {
    if [[ -z ${YOKE_TALLY:-} ]]; then
        YOKE_TALLY=$(mktemp)
        export YOKE_TALLY
        trap finish_tally EXIT
    fi
}

# tally passed|failed|skipped WHAT
tally() {
    echo "$1: $2" >>"$YOKE_TALLY"
}

# check WHAT COMMAND... counts the command as one test.
check() {
    say "$1"
    if "${@:2}"; then
        tally passed "$1"
    else
        tally failed "$1"
    fi
}

finish_tally() {
    local status=$? outcome counts=()
    if ((status != 0)); then
        tally failed "the script stopped with status $status"
    fi
    for outcome in passed failed skipped; do
        counts+=("$(grep -c "^$outcome" "$YOKE_TALLY" || true)")
    done
    echo
    grep -v ^passed "$YOKE_TALLY" | sort -r || true
    rm "$YOKE_TALLY"
    echo "${counts[0]} passed, ${counts[1]} failed, ${counts[2]} skipped"
    exit $((counts[1] > 0))
}
