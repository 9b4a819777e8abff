#!/bin/sh
# Usage: sycl_client.sh DRIVER YOKE PROGRAM
# Builds test/clients/basics.cpp as PROGRAM, unless that is current, and runs it on the test driver.
set -eu
here=$(dirname "$0")
python3 -B "$here/../clients/oneapi.py" "$here/../clients/basics.cpp" "$3"
exec "$here/checked.py" "$1" "$2" run --device level_zero:0 -- "$3"
