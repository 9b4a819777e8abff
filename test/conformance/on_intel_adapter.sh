#!/bin/sh
# Usage: on_intel_adapter.sh SUITE
# Runs the suite on Intel's OpenCL adapter, which checks the tests against another implementation.
set -eu
adapter="${YOKE_TEST_ONEAPI:-}/lib/libur_adapter_opencl.so.0"
if [ -z "${YOKE_TEST_ONEAPI:-}" ] || [ ! -e "$adapter" ]; then
    echo "YOKE_TEST_ONEAPI does not name a folder with lib/libur_adapter_opencl.so.0"
    [ -z "${CI:-}" ] || exit 1
    exit 77
fi
export OCL_ICD_VENDORS="$YOKE_TEST_ONEAPI/etc/OpenCL/vendors"
export TSAN_OPTIONS="${YOKE_TEST_INTEL_TSAN_OPTIONS:-}"
exec "$1" --adapter "$adapter" --device opencl:cpu
