"""Finds oneAPI, and builds SYCL programs with it.

The compiler is always that of 2025.3. Meson sets YOKE_RELEASE to the release whose headers and
runtime a test uses. As a program, for those of this folder: oneapi.py SOURCE OUTPUT.
"""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from optional_dependency import require_folder

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
SPIRV = "spir64"
NVIDIA = "nvptx64-nvidia-cuda"
AMD = "amdgcn-amd-amdhsa"
ALL_TARGETS = (NVIDIA, AMD, SPIRV)
OLDER_ROCM = "-mcode-object-version=5"  # The newest that ROCm 6.0 loads.
# Those that every GPU takes.
LANGUAGE_SUBJECTS = ("ids", "memory", "atomics", "groups", "math", "integers", "output")
HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "yoke-test" / "programs"
SHIM = HERE / "register_images.c"
BUILT_INS = HERE / "built_ins.h"


@dataclass(frozen=True)
class Release:
    name: str  # Such as 2026_2.

    @property
    def is_compilers(self) -> bool:
        return self.name == "2025_3"

    @property
    def has_loader_in_libsycl(self) -> bool:
        """The OpenCL adapter is then in there too, and has no file."""
        return self.name >= "2026_2"

    @property
    def has_gpu_programs(self) -> bool:
        """Whether the clients are built for NVIDIA and AMD too, which takes twice as long."""
        return self in (OLDEST, NEWEST)

    @property
    def folder(self) -> Path:
        if self.is_compilers:
            return ONEAPI
        return require_folder(f"YOKE_TEST_ONEAPI_{self.name}", f"the runtime of oneAPI {self.name}")

    @property
    def driver_folder(self) -> Path:
        """Only the oldest and the newest release are installed with Intel's CPU driver."""
        return (self if self.is_compilers else NEWEST).folder

    @property
    def cpu_driver(self) -> Path:
        """For OCL_ICD_VENDORS."""
        return self.driver_folder / "etc" / "OpenCL" / "vendors"

    @property
    def launch_call(self) -> str:
        return "urEnqueueKernelLaunch" + ("" if self.is_compilers else "WithArgsExp")


OLDEST, NEWEST = Release("2025_3"), Release("2026_2")
RELEASE = Release(os.environ.get("YOKE_RELEASE", OLDEST.name))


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


def compile_program(command: list[str], release: Release, output: Path) -> None:
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        shim, program = f"{scratch}/shim.o", Path(scratch, "program")
        if not release.is_compilers:
            subprocess.run(
                ["cc", "-c", "-fPIC", "-fvisibility=hidden", SHIM, "-o", shim], check=True
            )
            wrapped = "-Wl,--wrap=__sycl_register_lib,--wrap=__sycl_unregister_lib"
            command = [*command, "-include", str(BUILT_INS), shim, wrapped]
        subprocess.run([*command, f"-o{program}"], check=True)
        program.rename(output)


def build(
    source: Path,
    output: Path,
    *options: str,
    targets: Sequence[str] = ALL_TARGETS,
    release: Release = RELEASE,
) -> None:
    """Compiles for the targets. No program depends on Yoke, so all build folders share a cache.

    The program looks for libsycl beside itself first, so the two can be copied to another machine.
    """
    compiler, libraries = ONEAPI / "bin" / "icpx", release.folder / "lib"
    flags = ["--gcc-toolchain=/usr", "--sysroot=/", "-O1", "-fsycl"]
    flags += [f"-fsycl-targets={','.join(targets)}"]
    flags += [option for target in targets for option in target_options(target)]
    flags += ["-ldl", *options, f"-Wl,--disable-new-dtags,-rpath,$ORIGIN:{libraries}"]
    inputs = [source, *local_headers(source)]
    if not release.is_compilers:
        # The later headers use attributes that this compiler warns of.
        flags += ["-w", f"-I{release.folder / 'include'}", "-nolibsycl", f"{libraries}/libsycl.so"]
        inputs += [SHIM, BUILT_INS]

    installed = [path.stat().st_mtime for path in (compiler, libraries / "libsycl.so")]
    recipe = str([compiler, installed, flags, [path.read_text() for path in inputs]])
    cached = CACHE / f"{source.stem}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with cached.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not cached.exists():
            compile_program([str(compiler), str(source.resolve()), *flags], release, cached)
        # Another test may be running a copy that is current.
        if not output.exists() or output.read_bytes() != cached.read_bytes():
            shutil.copy(cached, output)


def build_client(name: str, output: Path, release: Release = RELEASE) -> None:
    """Builds a program of this folder, in the one way that all its tests share."""
    # oneAPI lacks the image functions for AMD.
    targets = dict.fromkeys(("images", "vulkan_interop"), (NVIDIA, SPIRV)) | dict.fromkeys(
        ("sanitized", "bindless_copies", "cached", "plugin"), (SPIRV,)
    )
    options = {
        "opencl_interop": ["-lOpenCL"],
        "vulkan_interop": ["-lvulkan"],
        "sanitized": ["-Xarch_device", "-fsanitize=address"],
        "plugin": ["-shared", "-fPIC"],
    }
    chosen = targets.get(name, ALL_TARGETS) if release.has_gpu_programs else (SPIRV,)
    build(HERE / f"{name}.cpp", output, *options.get(name, []), targets=chosen, release=release)


def client(name: str, release: Release = RELEASE) -> Path:
    """Builds a program of this folder, and returns its path."""
    suffix = "" if release.is_compilers else f"_{release.name}"
    output = Path(os.environ["YOKE_BUILD_DIR"]).resolve() / "test" / "clients" / f"{name}{suffix}"
    build_client(name, output, release)
    return output


def language_program(subject: str, release: Release = RELEASE, target: str = SPIRV) -> Path:
    """Builds a program of the folder `language` for one target, and returns its path."""
    folder = Path(os.environ["YOKE_BUILD_DIR"]).resolve() / "test" / "clients" / "language"
    folder.mkdir(exist_ok=True)
    output = folder / (subject if release.is_compilers else f"{subject}_{release.name}")
    options = ["-std=c++20", "-ffp-model=precise", "-Wno-deprecated-declarations"]
    if subject == "groups":
        options.append("-fsycl-device-code-split=per_kernel")  # For check_logic.
    if target != SPIRV:
        options.append("-DIS_NATIVE")
        output = output.with_suffix(".native")
    source = HERE / "language" / f"{subject}.cpp"
    build(source, output, *options, targets=(target,), release=release)
    return output


if __name__ == "__main__":
    build_client(Path(sys.argv[1]).stem, Path(sys.argv[2]))
