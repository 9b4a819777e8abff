#!/bin/sh
# Checks `yoke bench kernels` on the host: bench.sh YOKE
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" bench kernels --device host --size 5003 --reps 1 --rounds 1 --csv "$work/all.csv"
test "$(grep -c '"Yoke".*"ok"' "$work/all.csv")" -eq 17
test "$(grep -c '"OpenMP".*"ok"' "$work/all.csv")" -eq 17

# A compiler that gets DAXPY wrong must fail the run.
printf '#!/bin/sh\nsed "s/+= 0.5 /+= 0.6 /" | cc "$@"\n' >"$work/cc"
chmod +x "$work/cc"
status=0
YOKE_KERNEL_CACHE=off YOKE_HOST_CC=$work/cc "$1" bench kernels --device host --kernel daxpy \
    --size 100 --reps 1 --rounds 1 >"$work/wrong" || status=$?
test $status -eq 1
grep "Yoke.*MISMATCH" "$work/wrong"
