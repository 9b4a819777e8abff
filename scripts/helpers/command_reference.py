#!/usr/bin/env python3
"""Writes docs/commands.md from what `yoke` and each of its commands print for --help."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "commands.md"
INTRODUCTION = """# Command reference

`scripts/helpers/command_reference.py` writes this page from `--help`. `man yoke` has the same text.
"""


def sections(yoke: str, *words: str) -> Iterator[str]:
    """The help of a command, and then that of each command which it lists."""
    text = subprocess.check_output([yoke, *words, "--help"], text=True)
    yield f"## {' '.join(['yoke', *words])}\n\n```text\n{text}```\n"
    for listing in re.findall(r"^(?:Commands|Benchmarks):\n((?: .*\n)+)", text, re.MULTILINE):
        for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
            yield from sections(yoke, *words, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yoke", help="the built command")
    parser.add_argument("--check", action="store_true", help="only fail if the page is stale")
    arguments = parser.parse_args()

    page = "\n".join([INTRODUCTION, *sections(arguments.yoke)])
    if not arguments.check:
        PAGE.write_text(page, encoding="utf-8")
    elif page != PAGE.read_text(encoding="utf-8"):
        sys.exit(f"{PAGE} is out of date. Run: {sys.argv[0]} {arguments.yoke}")


if __name__ == "__main__":
    main()
