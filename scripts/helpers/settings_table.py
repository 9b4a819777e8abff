#!/usr/bin/env python3
"""Writes the table in docs/settings.md from what `yoke info --settings` says."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "settings.md"
HEADING = "| variable | type | default | meaning |\n| --- | --- | --- | --- |\n"


def row(setting: dict[str, str]) -> str:
    default = f"`{setting['default']}`" if setting["default"] else ""
    meaning = re.sub(r"([|*<$])", r"\\\1", setting["help"])
    return f"| `{setting['name']}` | {setting['type'].lower()} | {default} | {meaning} |\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yoke", help="the built command")
    parser.add_argument("--check", action="store_true", help="only fail if the table is stale")
    arguments = parser.parse_args()

    listing = subprocess.check_output([arguments.yoke, "info", "--settings", "--json"])
    table = HEADING + "".join(map(row, json.loads(listing)["settings"]))
    old = PAGE.read_text(encoding="utf-8")
    new = re.sub(re.escape(HEADING) + r"(\|.*\n)*", lambda _: table, old)
    if not arguments.check:
        PAGE.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit(f"{PAGE} is out of date. Run: {sys.argv[0]} {arguments.yoke}")


if __name__ == "__main__":
    main()
