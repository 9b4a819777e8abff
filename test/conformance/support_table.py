#!/usr/bin/env python3
"""Writes docs/support.md from the answers in a traced run of the conformance suite."""

import argparse
import difflib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "support.md"
SUITE = "test/conformance/yoke-conformance"
# These only repeat the calls of other topics, some of them millions of times.
LEFT_OUT = ("graphs/", "group/", "lifetime/", "threads/")
ANSWER = re.compile(r"<--- (ur\w+)\(.*\) -> (\w+);$", re.M)
INTRODUCTION = """\
# Support by function

What each adapter answers in a traced run of the conformance suite. CUDA, HIP and Level Zero run on
their [stand-in drivers](contributing/stand-ins.md), and OpenCL on PoCL, so another driver may offer
more or less.

- **yes**: a call succeeded.
- **no**: the function is refused with `UR_RESULT_ERROR_UNSUPPORTED_FEATURE`.
- **-**: no call succeeded or was refused so. Either the device does not claim the feature, and its
  tests are skipped, or the suite has no test of the function.

`test/conformance/support_table.py build-test` writes this page. The slow test `support_table`
checks it.

"""


def suite_commands(build: Path) -> dict[str, list[str]]:
    def suite(adapter: str) -> list[str]:
        return [str(build / SUITE), "--adapter", str(build / f"libur_adapter_{adapter}.so.0")]

    drivers = build / "test/drivers"
    simulated = f"{drivers}/cuda:{drivers}/nvrtc"
    level_zero = [str(ROOT / "test/level_zero/checked.py"), "--threads", "--leaks"]
    level_zero.append(str(drivers / "level_zero/liblevel_zero_test_driver.so"))
    return {
        "host": suite("native_cpu"),
        "CUDA": ["env", f"LD_LIBRARY_PATH={simulated}", *suite("cuda")],
        "HIP": ["env", f"LD_LIBRARY_PATH={drivers}/hip/7:{simulated}", *suite("hip")],
        "OpenCL": [str(ROOT / "test/opencl/with-driver"), "pocl", *suite("opencl")],
        "Level Zero": [*level_zero, *suite("level_zero")],
    }


def answers(command: list[str], build: Path) -> set[tuple[str, str]]:
    """Every pair of a function and a result that occurred."""
    names = subprocess.check_output([build / SUITE, "--list"], text=True).split()
    tests = ",".join(name for name in names if not name.startswith(LEFT_OUT))
    run = subprocess.run(
        [*command, "--in-process", "--filter", tests],
        env={
            **os.environ,
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONPATH": str(ROOT / "test"),
            "UR_LOG_TRACING": "level:info;output:stderr",
            "YOKE_KERNEL_CACHE_DIR": str(build / "kernel_cache"),
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if run.returncode != 0:
        report = [line for line in run.stdout.splitlines() if not re.search("--->|<---", line)]
        print(" ".join(command), *report[-20:], sep="\n", file=sys.stderr)
        sys.exit(77 if run.returncode == 77 else 1)
    return set(ANSWER.findall(run.stdout))


def page(columns: dict[str, set[tuple[str, str]]]) -> str:
    releases = "".join(file.read_text() for file in ROOT.glob("scripts/api/releases/*.yaml"))
    # A later form of a function has a year behind its name, and shares its row.
    functions = set(re.findall(r"- (ur\w+?)(?:\d{4})?$", releases, re.M))
    refused = (ROOT / "adapters/core/api/unsupported.txt").read_text().split()

    def cell(function: str, seen: set[tuple[str, str]]) -> str:
        if (function, "UR_RESULT_SUCCESS") in seen:
            return "yes"
        was_refused = (function, "UR_RESULT_ERROR_UNSUPPORTED_FEATURE") in seen
        return "no" if was_refused or function in refused else "-"

    rows = [["function", *columns], ["---"] * (len(columns) + 1)]
    for function in sorted(functions):
        rows.append([f"`{function}`", *(cell(function, seen) for seen in columns.values())])
    return INTRODUCTION + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with everything built")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    options = parser.parse_args()
    build = options.build.resolve()
    commands = suite_commands(build)
    with ThreadPoolExecutor() as pool:
        seen = pool.map(lambda command: answers(command, build), commands.values())
        text = page(dict(zip(commands, seen, strict=True)))
    if not options.check:
        PAGE.write_text(text)
        return 0
    written = PAGE.read_text()
    sys.stdout.writelines(
        difflib.unified_diff(written.splitlines(True), text.splitlines(True), str(PAGE), "answers")
    )
    return int(written != text)


if __name__ == "__main__":
    sys.exit(main())
