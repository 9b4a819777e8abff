#!/usr/bin/env python3
"""Fails on an #include that points the wrong way, in the files that the arguments name.

The rules are the table of folders in docs/architecture.md.
"""

import os
import re
import sys
from pathlib import Path

PUBLIC = ("ur_api.h", "ur_ddi.h", "ur_print.h", "yoke/")
GENERATED = ("ur_",)
BACKEND = ("util/", "adapters/backend/", "adapters/prelude/", *PUBLIC)

# What the files under each path may include, besides their own folder. The first match counts.
RULES = {
    "include/": PUBLIC,
    "util/": PUBLIC,
    "loader/layer_list.c": ("loader/", "layers/"),
    "loader/": ("util/", *PUBLIC, *GENERATED),
    "layers/tracing/": ("util/", "loader/layer.h", *PUBLIC, *GENERATED),
    "layers/validation/": ("util/", "loader/layer.h", *PUBLIC, *GENERATED),
    "adapters/prelude/": (),
    "adapters/backend/": BACKEND,
    "adapters/core/": (*BACKEND, *GENERATED),
    "adapters/stream/": BACKEND,
    "adapters/cuda/": ("adapters/stream/", *BACKEND),
    "adapters/hip/": ("adapters/stream/", *BACKEND),
    "adapters/host/": BACKEND,
    "adapters/level_zero/": BACKEND,
    "adapters/opencl/": ("CL/", *BACKEND),
    "spaces/": PUBLIC,
    "tools/": ("util/", "ur_names.h", "CL/", *PUBLIC),
    "examples/": PUBLIC,
    "test/": ("",),
}
# Any other name is the system's, or is built or kept beside the file that includes it.
GOVERNED = (*{rule.split("/")[0] + "/" for rule in RULES}, "..", "ur_", "yoke/", "CL/")


def faults_of(path: str) -> list[str]:
    own = next((rule for rule in RULES if path.startswith(rule)), None)
    if own is None:
        return [f"{path}: its folder has no rule in {sys.argv[0]}"]
    faults = []
    for number, line in enumerate(Path(path).read_text(encoding="utf-8").splitlines(), 1):
        match = re.match(r'\s*#\s*include\s*["<]([^">]+)', line)
        name = os.path.normpath(match[1]) if match else ""
        if name.startswith(GOVERNED) and not name.startswith((own, *RULES[own])):
            faults.append(f"{path}:{number}: {own} may not include {name}")
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in faults_of(path)) or None)
