#!/bin/sh
# Usage: sycl_client.sh DRIVER YOKE PROGRAM
# Builds PROGRAM from its namesake in test/clients, unless that is current, and runs it on the test driver.
set -eu
here=$(dirname "$0")
python3 -B "$here/../clients/oneapi.py" "$here/../clients/${3##*/}.cpp" "$3"
exec "$here/checked.py" "$1" "$2" run --level-zero yoke --device level_zero:0 -- "$3"
