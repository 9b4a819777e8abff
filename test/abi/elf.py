"""Facts about a shared library, from binutils."""

import os
import re
import subprocess
from pathlib import Path

BUILD = Path(os.environ["YOKE_BUILD_DIR"])


def output_of(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def exports(library: Path) -> set[str]:
    """Each as NAME@@VERSION."""
    lines = output_of("nm", "--dynamic", "--defined-only", library).splitlines()
    return {line.split()[2] for line in lines if line.split()[1] != "A"}


def dynamic_entries(library: Path, tag: str) -> list[str]:
    pattern = rf"\({tag}\).*: \[?([^\]\n]*)"
    return re.findall(pattern, output_of("readelf", "--dynamic", library))
