"""Finds oneAPI, and builds SYCL programs with it.

As a program: oneapi.py SOURCE OUTPUT [OPTION...].
"""

import fcntl
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from optional_dependency import require_folder

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
SPIRV = "spir64"
NVIDIA = "nvptx64-nvidia-cuda"
AMD = "amdgcn-amd-amdhsa"


def target_options(target: str) -> list[str]:
    backend = f"-Xsycl-target-backend={target}"
    if target == NVIDIA:
        cuda = require_folder("YOKE_TEST_CUDA", "the tools of CUDA 12")
        return [backend, "--cuda-gpu-arch=sm_90", f"--cuda-path={cuda}"]
    if target == AMD:
        rocm = require_folder("YOKE_TEST_ROCM_DEVICE_LIBS", "ROCm's device libraries")
        bitcode = rocm / "lib" / "amdgcn" / "bitcode"
        return [backend, "--offload-arch=gfx90a", f"--rocm-device-lib-path={bitcode}"]
    return []


def build(
    source: Path, output: Path, *options: str, targets: Sequence[str] = (NVIDIA, SPIRV)
) -> None:
    """Compiles for the targets, unless `output` already comes from this source and command.

    The program looks for libsycl beside itself first, so the two can be copied to another machine.
    """
    command = [
        str(ONEAPI / "bin" / "icpx"),
        "--gcc-toolchain=/usr",
        "--sysroot=/",
        "-O1",
        "-fsycl",
        f"-fsycl-targets={','.join(targets)}",
        *(option for target in targets for option in target_options(target)),
        str(source.resolve()),
        "-ldl",
        *options,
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
