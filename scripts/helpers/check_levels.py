#!/usr/bin/env python3
"""Usage: check_levels.py BUILD_FOLDER FILE...

Fails when one of the files uses a folder above its own: by an #include, or by a symbol that its
object in the build needs. Run it from the root of the source.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

PUBLIC = ("ur_api.h", "ur_ddi.h", "ur_print.h", "yoke/")
GENERATED = ("ur_",)
BACKEND = ("util/", "adapters/backend/", "adapters/prelude/", *PUBLIC)
LAYER = ("util/", "loader/layer.h", *PUBLIC, *GENERATED)
# Lowest first. Each may use those before it.
CORE_LEVELS = ("base", "schedule", "memory", "storage", "code", "commands", "graph")


def core_below(level: str) -> tuple[str, ...]:
    lower = CORE_LEVELS[: CORE_LEVELS.index(level)]
    return (*BACKEND, *GENERATED, *(f"adapters/core/{name}/" for name in lower))


# What the files under each path may use, besides their own folder. The first match counts.
RULES = {
    "include/": PUBLIC,
    "util/": ("ur_names.h", "ur_superset.h", *PUBLIC),
    "loader/layer_list.c": ("loader/", "layers/"),
    "loader/": ("util/", *PUBLIC, *GENERATED),
    "layers/tracing/": LAYER,
    "layers/validation/": LAYER,
    "adapters/prelude/": ("util/",),
    "adapters/backend/": BACKEND,
    **{f"adapters/core/{level}/": core_below(level) for level in CORE_LEVELS},
    "adapters/core/bindless/": core_below("graph"),
    "adapters/core/interop/": core_below("graph"),
    "adapters/core/api/": ("adapters/core/", *BACKEND, *GENERATED),
    "adapters/batching/": ("util/", *PUBLIC),
    "adapters/stream/": ("adapters/batching/", *BACKEND),
    "adapters/cuda/": ("adapters/stream/", *BACKEND),
    "adapters/hip/": ("adapters/stream/", *BACKEND),
    "adapters/host/": BACKEND,
    "adapters/level_zero/": ("adapters/batching/", *BACKEND),
    "adapters/opencl/": ("CL/", *BACKEND),
    "adapters/translator/": ("util/", *PUBLIC),
    "adapters/opt_in/": ("util/", *PUBLIC),
    "spaces/": ("util/", *PUBLIC),
    "tools/": ("util/", "ur_names.h", "CL/", *PUBLIC),
    "examples/": PUBLIC,
    "test/": ("",),
}
# Any other name is the system's, or is built or kept beside the file that includes it.
GOVERNED = (*{rule.split("/")[0] + "/" for rule in RULES}, "..", "ur_", "yoke/", "CL/")

# Headers whose functions a folder above defines. A call of one is a use of the header alone.
INTERFACES = ("adapters/backend/*.h", "adapters/stream/binding.h", "adapters/stream/driver.h")
# These link shared libraries, so the linker holds them to what those export.
LIBRARIES = ("loader/", "layers/", "spaces/")
CLIENTS = ("spaces/", "tools/", "examples/")
# Other generated files are built in the folder that they belong to.
GENERATED_ELSEWHERE = {"scripts/ur_adapter_entry.c": "adapters/core/api/ur_adapter_entry.c"}


def rule_of(path: str) -> str | None:
    return next((rule for rule in RULES if path.startswith(rule)), None)


def include_faults(path: str) -> Iterator[str]:
    own = rule_of(path)
    if own is None:
        yield f"{path}: its folder has no rule in {sys.argv[0]}"
        return
    for number, line in enumerate(Path(path).read_text(encoding="utf-8").splitlines(), 1):
        match = re.match(r'\s*#\s*include\s*["<]([^">]+)', line)
        name = os.path.normpath(match[1]) if match else ""
        if name.startswith(GOVERNED) and not name.startswith((own, *RULES[own])):
            yield f"{path}:{number}: {own} may not include {name}"


def objects(build: Path) -> Iterator[tuple[str, Path, bool]]:
    """Each object of the product: its source, its file, and whether the source is generated."""
    for unit in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        source = (build / unit["file"]).resolve()
        is_generated = source.is_relative_to(build)
        path = os.path.relpath(source, build if is_generated else ".")
        if not unit["output"].startswith("test/"):
            yield GENERATED_ELSEWHERE.get(path, path), build / unit["output"], is_generated


def symbols(file: Path) -> tuple[set[str], set[str]]:
    """Those that it defines, and those that it needs."""
    command = ["nm", "--extern-only", "--portability", file]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    kinds = dict(line.split()[:2] for line in listing.splitlines())
    if "__gnu_lto_slim" in kinds:
        sys.exit(f"nm lacks gcc's plugin, and cannot read {file}")
    needed = {name for name, kind in kinds.items() if kind in "Uvw"}
    return kinds.keys() - needed, needed


def symbol_faults(build: Path, paths: list[str]) -> Iterator[str]:
    homes = defaultdict(set)
    needs = defaultdict(set)
    for path, file, is_generated in objects(build):
        defined, needed = symbols(file)
        for name in defined:
            homes[name].add(path)
        if is_generated or path in paths:
            needs[path] |= needed
    for header in (header for pattern in INTERFACES for header in Path().glob(pattern)):
        code = re.sub(r"//.*", "", header.read_text(encoding="utf-8"))
        for name in homes.keys() & re.findall(r"\w+(?=[(;\[])", code):
            if not any(home.startswith("adapters/core/") for home in homes[name]):
                homes[name].add(str(header))

    for path, needed in sorted(needs.items()):
        own = rule_of(path)
        if own is None:
            yield f"{path}: its folder has no rule in {sys.argv[0]}"
            continue
        allowed = (own, *RULES[own], *(LIBRARIES if own in CLIENTS else ()))
        for name in sorted(needed & homes.keys()):
            if not any(home.startswith(allowed) for home in homes[name]):
                yield f"{path}: {own} may not use {name}, of {min(homes[name])}"


def main() -> str | None:
    if len(sys.argv) < 3:
        return __doc__
    build, paths = Path(sys.argv[1]).resolve(), sys.argv[2:]
    faults = [fault for path in paths for fault in include_faults(path)]
    return "\n".join(dict.fromkeys([*faults, *symbol_faults(build, paths)])) or None


if __name__ == "__main__":
    sys.exit(main())
