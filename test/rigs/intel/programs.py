"""Builds the SYCL programs of this folder, each once for all of Intel's models."""

from pathlib import Path

import rig  # noqa: F401 (A rig that is missing skips the test before anything is compiled.)
from oneapi import SPIRV, build
from support import BUILD

HERE = Path(__file__).resolve().parent


def program(name: str, *options: str, suffix: str = "") -> Path:
    """The same source with other options needs another suffix."""
    output = BUILD / "test" / "rigs" / "intel" / f"{name}{suffix}"
    build(HERE / f"{name}.cpp", output, *options, targets=[SPIRV])
    return output


def kernels_with_flags() -> Path:
    return program("kernels", "-ftarget-compile-fast", "-foffload-fp32-prec-div", suffix="_flags")
