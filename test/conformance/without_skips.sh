#!/bin/sh
# Runs a command that ends in the suite's options, and fails unless every chosen test ran and passed.
report=$("$@" --in-process 2>&1)
status=$?
echo "$report"
[ $status = 0 ] || exit $status
echo "$report" | grep -q '^passed ' && ! echo "$report" | grep -q '^unsupported '
