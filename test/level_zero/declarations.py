#!/usr/bin/env python3
"""Compares the adapter's Level Zero declarations, and the test driver's slots, with real headers.

usage: declarations.py REPOSITORY COMPILER...

The headers are those in YOKE_TEST_LEVEL_ZERO_HEADERS, or else the system's. Older ones lack some of
the newer declarations, which are then named as unchecked; from API 1.17 on nothing may be missing.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from optional_dependency import give_up

NEWER_MARK = "// All that follows is newer"
COMPLETE_FROM_MINOR = 17
NAME = r"\b(?:ZE_[A-Z0-9_]+|ze_\w+_t|ze[A-Z]\w+)\b"


def without_comments(text: str) -> str:
    return re.sub(r"//.*", "", text)


def numbers(declarations: str) -> list[str]:
    """An expression for each constant, size, offset and kind of type."""
    found: list[str] = re.findall(r"^ +(ZE_\w+) =", declarations, re.M)
    found += [f"sizeof({name})" for name in re.findall(r"(ze_\w+_t);", declarations)]
    for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", declarations, re.S):
        for field in re.findall(r"(\w+)(?:\[\d+\])?;", body):
            found += [f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"]
    return found


def probe_lines(declarations: str) -> list[str]:
    strings = re.findall(r"#define (ZE_\w+)", declarations)
    return [f'printf("{name} = %s\\n", {name});' for name in strings] + [
        f'printf("{number} = %llu\\n", (unsigned long long){number});'
        for number in numbers(declarations)
    ]


def call_assertions(symbols: str, slots: str) -> list[tuple[bool, str]]:
    """Each with whether an old header may lack it."""
    assertions = []
    for need, name, parameters in re.findall(r"^(REQUIRED|OPTIONAL)\((\w+), (.*)\)", symbols, re.M):
        same = f"__builtin_types_compatible_p(__typeof__(ze{name}), ze_result_t({parameters}))"
        assertions.append((need == "OPTIONAL", f'_Static_assert({same}, "ze{name}");'))
    for newer, table, index, name in re.findall(
        r"^(NEWER_)?SLOT\((\w+), (\d+), (\w+)", slots, re.M
    ):
        words = "_".join(re.findall(r"[A-Z][a-z]+", table)).lower()
        field = "pfn" + name.removeprefix(table.removesuffix("Exp"))
        same = f"offsetof(ze_{words}_dditable_t, {field}) == {index} * sizeof(void *)"
        assertions.append((bool(newer), f'_Static_assert({same}, "the slot of ze{name}");'))
    return assertions


def run_probe(compiler: list[str], header: Path, lines: list[str]) -> list[str]:
    source = "\n".join(
        ["#include <stdio.h>", "#include <stddef.h>", f'#include "{header}"', "int main(void) {"]
        + lines
        + ["}"]
    )
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/probe"
        subprocess.run([*compiler, "-xc", "-", "-o", program], input=source.encode(), check=True)
        return subprocess.check_output([program], text=True).splitlines()


def main() -> int:
    repository, compiler = Path(sys.argv[1]).resolve(), sys.argv[2:]
    folder = Path(os.environ.get("YOKE_TEST_LEVEL_ZERO_HEADERS") or "/usr/include/level_zero")
    if not (folder / "ze_api.h").exists():
        give_up(f"ze_api.h in {folder}; install libze-dev, or set YOKE_TEST_LEVEL_ZERO_HEADERS")
    real = (folder / "ze_api.h").read_text()
    real_names = set(re.findall(NAME, without_comments(real)))
    minor = max(int(number) for number in re.findall(r"ZE_API_VERSION_1_(\d+) =", real))

    ours = repository / "adapters/level_zero/api.h"
    older, newer = (without_comments("//" + part) for part in ours.read_text().split(NEWER_MARK))
    errors = re.findall(r"^LISTED_ERROR\((\w+)", ours.with_name("errors.def").read_text(), re.M)
    older += "".join(f"\n ZE_RESULT_ERROR_{name} =" for name in errors)
    symbols = (repository / "adapters/level_zero/symbols.def").read_text()
    slots = (repository / "test/drivers/level_zero/slots.def").read_text()
    unchecked: set[str] = set()

    def checkable(entries: list[tuple[bool, str]]) -> list[str]:
        kept = []
        for is_newer, line in entries:
            missing = set(re.findall(NAME, line)) - real_names
            missing = {name for name in missing if not name.endswith("_dditable_t")}
            if missing and is_newer and minor < COMPLETE_FROM_MINOR:
                unchecked.update(missing)
            else:
                kept.append(line)
        return kept

    probes = probe_lines(older) + checkable([(True, line) for line in probe_lines(newer)])
    assertions = checkable(call_assertions(symbols, slots))
    expected = run_probe(compiler, folder.resolve() / "ze_ddi.h", assertions + probes)
    actual = run_probe(compiler, ours, probes)
    wrong = [pair for pair in zip(actual, expected, strict=True) if pair[0] != pair[1]]
    for mine, theirs in wrong:
        print(f"declared: {mine}\n    real: {theirs}")
    print(f"{len(probes)} facts and {len(assertions)} calls and slots compared with API 1.{minor}")
    if unchecked:
        print("too new for these headers:", ", ".join(sorted(unchecked)))
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
