"""Finds oneAPI, and builds SYCL programs with it.

As a program: oneapi.py SOURCE OUTPUT [LIBRARY...].
"""

import fcntl
import subprocess
import sys
from pathlib import Path

from optional_dependency import require_folder

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
CUDA = require_folder("YOKE_TEST_CUDA", "the tools of CUDA 12")


def build(source: Path, output: Path, *libraries: str) -> None:
    """Compiles for SPIR-V and NVIDIA, unless `output` already comes from this source and command.

    The program looks for libsycl beside itself first, so the two can be copied to another machine.
    """
    command = [
        str(ONEAPI / "bin" / "icpx"),
        "--gcc-toolchain=/usr",
        "--sysroot=/",
        "-O1",
        "-fsycl",
        "-fsycl-targets=nvptx64-nvidia-cuda,spir64",
        "-Xsycl-target-backend=nvptx64-nvidia-cuda",
        "--cuda-gpu-arch=sm_90",
        f"--cuda-path={CUDA}",
        str(source.resolve()),
        "-ldl",
        *libraries,
        f"-Wl,--disable-new-dtags,-rpath,$ORIGIN:{ONEAPI / 'lib'}",
        f"-o{output.resolve()}",
    ]
    recipe = f"{command}\n{source.read_text()}"
    with output.with_suffix(".recipe").open("a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if record.read() != recipe or not output.exists():
            record.truncate(0)
            subprocess.run(command, check=True)
            record.write(recipe)


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
