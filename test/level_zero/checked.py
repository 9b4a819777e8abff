#!/usr/bin/env python3
"""Runs a command on the Level Zero test driver, behind the real loader and its checkers.

It fails when the command does, and when a checker or the driver has a complaint.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from optional_dependency import INTEL_TSAN_OPTIONS, require_folder

COMPLAINT = re.compile(
    r"(?:Level Zero violation|Warning: (?:ze|hSignal|phWait|There may)).*|^.*LEAK = .*", re.M
)
# The leak checker prints its table in any case, which shows that the layer was loaded.
TABLE_TITLE = "Check balance of create/destroy calls"
TABLE_LINE = re.compile(rf"^ *(?:{TABLE_TITLE}|-{{50,}}|(?:ze\w+ = |\\--->).*)\n", re.M)


def environment(options: argparse.Namespace) -> dict[str, str]:
    loader = require_folder("YOKE_TEST_LEVEL_ZERO", "conda-forge's level-zero")
    oneapi = require_folder("YOKE_TEST_ONEAPI", "Intel's OpenCL CPU runtime")
    libraries = [str(loader / "lib"), os.environ.get("LD_LIBRARY_PATH")]
    # These two checkers keep their records in maps that have no lock.
    one_thread = "0" if options.threads else "1"
    return {
        **os.environ,
        "LD_LIBRARY_PATH": ":".join(filter(None, libraries)),
        "OCL_ICD_VENDORS": str(oneapi / "etc/OpenCL/vendors"),
        "TSAN_OPTIONS": INTEL_TSAN_OPTIONS,
        "ONEAPI_DEVICE_SELECTOR": "level_zero:*",
        "YOKE_TEST_LEVEL_ZERO_DRIVER": "old" if options.old else "new",
        "YOKE_TEST_LEVEL_ZERO_HIGH_ADDRESSES": "1" if options.high else "0",
        "ZE_ENABLE_ALT_DRIVERS": str(options.driver.resolve()),
        "ZE_ENABLE_VALIDATION_LAYER": "1",
        "ZE_ENABLE_PARAMETER_VALIDATION": "1",
        "ZEL_ENABLE_BASIC_LEAK_CHECKER": "1",
        "ZE_ENABLE_HANDLE_LIFETIME": one_thread,
        "ZEL_ENABLE_EVENTS_CHECKER": one_thread,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", action="store_true", help="a driver without the newer features")
    parser.add_argument("--high", action="store_true", help="device addresses from 0xffff...")
    parser.add_argument("--threads", action="store_true", help="only the thread-safe checkers")
    parser.add_argument("--leaks", action="store_true", help="the command exits with live objects")
    parser.add_argument("--expect", action="append", default=[], help="a complaint that must come")
    parser.add_argument("driver", type=Path)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    run = subprocess.run(
        options.command,
        env=environment(options),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    sys.stdout.write(TABLE_LINE.sub("", run.stdout))
    if run.returncode != 0:
        return run.returncode if run.returncode > 0 else 128 - run.returncode

    complaints: list[str] = COMPLAINT.findall(run.stdout)
    if options.leaks:
        complaints = [complaint for complaint in complaints if "LEAK" not in complaint]
    problems = [
        f"no complaint says: {words}"
        for words in options.expect
        if not any(words in complaint for complaint in complaints)
    ]
    if not options.expect:
        problems += [f"complaint: {complaint.strip()}" for complaint in complaints]
    if TABLE_TITLE not in run.stdout:
        problems.append("the validation layer did not run")
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
