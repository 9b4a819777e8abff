"""Finds oneAPI, and builds SYCL programs with it.

As a program, for those of this folder: oneapi.py SOURCE OUTPUT.
"""

import fcntl
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from optional_dependency import require_folder

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
SPIRV = "spir64"
NVIDIA = "nvptx64-nvidia-cuda"
AMD = "amdgcn-amd-amdhsa"
ALL_TARGETS = (NVIDIA, AMD, SPIRV)
OLDER_ROCM = "-mcode-object-version=5"  # The newest that ROCm 6.0 loads.
HERE = Path(__file__).resolve().parent


def target_options(target: str) -> list[str]:
    backend = f"-Xsycl-target-backend={target}"
    if target == NVIDIA:
        cuda = require_folder("YOKE_TEST_CUDA", "the tools of CUDA 12")
        return [backend, "--cuda-gpu-arch=sm_90", f"--cuda-path={cuda}"]
    if target == AMD:
        rocm = require_folder("YOKE_TEST_ROCM_DEVICE_LIBS", "ROCm's device libraries")
        bitcode = rocm / "lib" / "amdgcn" / "bitcode"
        return [backend, "--offload-arch=gfx90a", f"--rocm-device-lib-path={bitcode}", OLDER_ROCM]
    return []


def local_headers(source: Path) -> Iterator[Path]:
    for name in re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE):
        yield source.parent / name
        yield from local_headers(source.parent / name)


def build(source: Path, output: Path, *options: str, targets: Sequence[str] = ALL_TARGETS) -> None:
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
    inputs = [source, *local_headers(source)]
    recipe = "\n".join([str(command), *(path.read_text() for path in inputs)])
    with output.with_suffix(".recipe").open("a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if record.read() != recipe or not output.exists():
            record.truncate(0)
            subprocess.run(command, check=True)
            record.write(recipe)


def build_client(name: str, output: Path) -> None:
    """Builds a program of this folder, in the one way that all its tests share."""
    # oneAPI lacks the image functions for AMD.
    targets = {"images": (NVIDIA, SPIRV), "sanitized": (SPIRV,), "cached": (SPIRV,)}
    options = {"opencl_interop": ["-lOpenCL"], "sanitized": ["-Xarch_device", "-fsanitize=address"]}
    source = HERE / f"{name}.cpp"
    build(source, output, *options.get(name, []), targets=targets.get(name, ALL_TARGETS))


if __name__ == "__main__":
    build_client(Path(sys.argv[1]).stem, Path(sys.argv[2]))
