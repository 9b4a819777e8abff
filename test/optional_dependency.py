"""How a test written in Python gives up when something optional is missing."""

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

SKIPPED = 77
# For runs of Intel's libraries. They leak, and its loader gives blocks from `new` to `free`.
# Other tests look for leaks in Yoke's.
INTEL_ASAN_OPTIONS = "detect_leaks=0:alloc_dealloc_mismatch=0"
INTEL_TSAN_OPTIONS = os.environ.get("YOKE_TEST_INTEL_TSAN_OPTIONS", "")


def give_up(missing: str) -> NoReturn:
    """Skips the test, except in CI, where everything must be there."""
    print(f"missing: {missing}")
    sys.exit(1 if os.environ.get("CI") else SKIPPED)


def require_folder(variable: str, contents: str) -> Path:
    folder = os.environ.get(variable, "")
    if not os.path.isdir(folder):
        give_up(f"{contents}; set {variable} to its folder")
    return Path(folder)


def require_commands(*names: str) -> None:
    for name in names:
        if not shutil.which(name):
            give_up(f"the command {name}")
