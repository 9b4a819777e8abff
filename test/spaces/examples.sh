#!/bin/sh
# Runs the examples and checks what they print: examples.sh SAXPY HEAT CONJUGATE_GRADIENT KERNELS RING
set -eu

expect() {
    output=$("$1")
    echo "$output"
    for line in "$2" ${3:+"$3"}; do
        case $output in
        *"$line"*) ;;
        *) echo "$1 did not print: $line" >&2 && exit 1 ;;
        esac
    done
}

case ${YOKE_TEST_UNIFIED_MEMORY:-} in
off) mirror="the mirror is a copy" ;;
?*) mirror="the mirror is the plate" ;;
*) mirror= ;;
esac

expect "$1" "y[999999] = 1999999"
expect "$2" "heat 25599.045, hottest 62.836622, beside the square 36.795935" "$mirror"
expect "$3" "20000 unknowns in"
expect "$4" "shares from 1/4096 to 1/4096"
expect "$5" "cells 5 and 6 hold 0.600 and 0.800"
