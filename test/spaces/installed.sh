#!/bin/sh
# Uses libyoke from an installed and then moved prefix: installed.sh BUILD SOURCE
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
meson install -C "$1" --no-rebuild --quiet --destdir "$work/first"
mv "$work/first" "$work/moved"
cd "$work"
unset LD_LIBRARY_PATH
PKG_CONFIG_PATH=$(dirname "$(find "$work" -name yoke.pc)")
export PKG_CONFIG_PATH ONEAPI_DEVICE_SELECTOR='native_cpu:*' YOKE_KERNEL_CACHE_DIR="$work/cache"

echo "SAXPY is short"
test "$(wc -l <"$2/examples/saxpy.c")" -le 25

echo "it builds, and only its first run compiles"
# shellcheck disable=SC2046
cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$2/examples/saxpy.c" $(pkg-config --cflags --libs yoke)
UR_LOG_NATIVE_CPU=level:info ./a.out >cold 2>&1
UR_LOG_NATIVE_CPU=level:info ./a.out >warm 2>&1
grep "compiling" cold
grep "= 1999999" warm
if grep "compiling" warm; then exit 1; fi

echo "lines above a loop do not make it compile again"
{ echo; cat "$2/examples/saxpy.c"; } >moved.c
# shellcheck disable=SC2046
cc -g moved.c $(pkg-config --cflags --libs yoke)
UR_LOG_NATIVE_CPU=level:info ./a.out >moved.log 2>&1
grep "= 1999999" moved.log
if grep "compiling" moved.log; then exit 1; fi

echo "the compiler's setting may have arguments"
YOKE_HOST_CC=' env  cc -O3' ./a.out | grep "= 1999999"
if YOKE_HOST_CC='cc --no-such-option' ./a.out; then exit 1; fi

echo "common code builds cleanly, unless its abs would differ from a kernel's"
common() {
    printf '#include <stdlib.h>\n#include <yoke/yoke.h>\n%s\n' \
        "YOKE_COMMON(c, YOKE_FUNCTION double f(double x) { return $1(x); });
        double g(void) { return f(1) + c.line; }" >common.c
    # shellcheck disable=SC2046,SC2086
    cc -std=c11 $2 -c common.c $(pkg-config --cflags yoke)
}
common fabs '-Wall -Wextra -Wpedantic -Wfloat-conversion -Werror'
common abs '' 2>&1 | grep "error: .*absolute"

echo "the library exports its list and no more"
nm -D --defined-only "$(find "$work" -name libyoke.so.0)" | sed -n 's/.* T \([^@]*\).*/\1/p' | sort >found
sed -n 's/^ *\(yoke_.*\);/\1/p' "$2/spaces/yoke.map" | sort | cmp - found

echo "the command finds the library"
"$(find "$work" -type f -name yoke)" info | grep "unified memory: coherent"
