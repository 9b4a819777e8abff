#!/bin/sh
# Holds the example against what a sum over all pairs, with no cells, gives: molecules.sh MOLECULES
set -eu
output=$("$1")
echo "$output"
test "$output" = "the energy of 1728 atoms goes from -2897.821 to -2895.432
9 are hot, and atom 104 has the most energy, 5.454"
