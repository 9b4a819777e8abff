#!/usr/bin/env python3
"""Checks one target's prelude with its real compiler: the language builds, and misuse does not."""

import argparse
import ctypes
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn


@dataclass
class Built:
    succeeded: bool
    log: str
    code: bytes


Compiler = Callable[[str], Built]

MISUSE = """
YOKE_KERNEL(a) { yoke_group_barrier(); }
YOKE_KERNEL(b) { yoke_grid_barrier(); }
YOKE_GROUP_KERNEL(c) { yoke_grid_barrier(); }
YOKE_KERNEL(d) { YOKE_LOCAL_ARRAY(int, cells, 4); cells[0] = 1; }
YOKE_KERNEL(e, (YOKE_LOCAL_ARGUMENT(int), cells)) { cells[0] = 1; }
"""
COMPLAINTS = {
    "yoke_group_barrier needs": 1,
    "yoke_grid_barrier needs": 2,
    "YOKE_LOCAL_ARRAY needs": 1,
    "a local argument needs": 1,
}

SAXPY = """
YOKE_KERNEL(saxpy, (float, a), (YOKE_GLOBAL const float *, x), (YOKE_GLOBAL float *, y)) {
    size_t i = yoke_global_id(0);
    y[i] += a * x[i];
}
"""
CUDA_SAXPY = """
extern "C" __global__ void saxpy(float a, const float *x, float *y, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
"""
STENCIL = """
YOKE_KERNEL(heat, (YOKE_GLOBAL const float *, u), (YOKE_GLOBAL float *, v), (uint64_t, row)) {
    size_t i = yoke_global_id(1) * row + yoke_global_id(0);
    v[i] = u[i] + 0.1F * (u[i - 1] + u[i + 1] + u[i - row] + u[i + row] - 4 * u[i]);
}
"""


def skip(missing: str) -> NoReturn:
    print(f"missing: {missing}")
    sys.exit(1 if os.environ.get("CI") else 77)


def expect(condition: bool, complaint: str) -> None:
    if not condition:
        sys.exit(complaint)


def program(name: str) -> str:
    return shutil.which(name) or skip(f"the program {name}")


def run(command: list[str], source: bytes) -> Built:
    done = subprocess.run(command, input=source, capture_output=True, check=False)
    return Built(done.returncode == 0, done.stderr.decode(), done.stdout)


def command_compiler(name: str, options: str) -> Compiler:
    command = [program(name), *options.split(), "-o", "-", "-"]
    return lambda source: run(command, source.encode())


def run_time_compiler(variable: str, prefix: str, product: str, options: bytes) -> Compiler:
    """NVRTC or hiprtc, whose calls differ only in their names."""
    root = os.environ.get(variable)
    files = sorted(Path(root).glob(f"lib*/lib{prefix}.so*")) if root else []
    if not files:
        skip(f"lib{prefix}, in the folder that {variable} names")
    library = ctypes.CDLL(str(files[0]))

    def fetch(handle: ctypes.c_void_p, what: str) -> bytes:
        size = ctypes.c_size_t()
        library[f"{prefix}Get{what}Size"](handle, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value + 1)
        library[f"{prefix}Get{what}"](handle, buffer)
        return buffer.raw

    def build(source: str) -> Built:
        handle = ctypes.c_void_p()
        library[f"{prefix}CreateProgram"](
            ctypes.byref(handle), source.encode(), b"k", 0, None, None
        )
        words = (ctypes.c_char_p * len(options.split()))(*options.split())
        status = library[f"{prefix}CompileProgram"](handle, len(words), words)
        log = fetch(handle, "ProgramLog").decode().rstrip("\0")
        code = fetch(handle, product) if status == 0 else b""
        library[f"{prefix}DestroyProgram"](ctypes.byref(handle))
        return Built(status == 0, log, code)

    return build


def compiler_for(target: str) -> Compiler:
    opencl = "-x cl -cl-std=CL1.2 -target spir64 -c -emit-llvm"
    if target == "cuda":
        options = b"-arch=compute_80 --device-as-default-execution-space"
        return run_time_compiler("YOKE_TEST_CUDA", "nvrtc", "PTX", options)
    if target == "hip":
        return run_time_compiler("YOKE_TEST_ROCM", "hiprtc", "Code", b"--offload-arch=gfx90a")
    if target in ("opencl", "spirv"):
        return command_compiler("clang", opencl)
    return command_compiler(target, "-x c -std=c11 -O3 -S")


def cleanly(built: Built) -> bytes:
    expect(built.succeeded and not built.log.strip(), built.log)
    return built.code


def check_misuse(built: Built) -> None:
    expect(not built.succeeded, "misuse compiled")
    errors = "\n".join(line for line in built.log.splitlines() if "error" in line)
    for complaint, count in COMPLAINTS.items():
        expect(errors.count(complaint) == count, f"not {count} of '{complaint}':\n{built.log}")


def check_vectorised(compile_source: Compiler, prelude: str) -> None:
    for source in (SAXPY, STENCIL):
        assembly = cleanly(compile_source(prelude + source))
        expect(bool(re.search(rb"mulps|fm(ul|la)\s+v", assembly)), f"not vectorised:{source}")


def check_against_cuda(compile_source: Compiler, prelude: str) -> None:
    portable, native = (
        len(re.findall(rb"^\t[a-z@].*;$", cleanly(compile_source(source)), re.MULTILINE))
        for source in (prelude + SAXPY, CUDA_SAXPY)
    )
    # The two more load and add the global offset.
    expect(0 < portable <= native + 2, f"SAXPY has {portable} instructions against {native}")


def check_translation(bitcode: bytes) -> None:
    version = run([program("clang"), "-dumpversion"], b"").code.decode().split(".")[0]
    translator = program(f"llvm-spirv-{version}")
    text = cleanly(run([translator, "--spirv-text", "-o", "-", "-"], bitcode))
    expect(b"MemoryBarrier" in text, "the grid barrier has no fence")


def check_without_extensions(prelude: str) -> None:
    bare = command_compiler("clang", "-x cl -cl-std=CL1.2 -fsyntax-only -Xclang -cl-ext=-all")
    cleanly(bare(prelude + SAXPY + "YOKE_FUNCTION float square(float x) { return pow(x, 2); }"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=["gcc", "clang", "cuda", "hip", "opencl", "spirv"])
    parser.add_argument("print_prelude")
    parser.add_argument("language", type=Path)
    parser.add_argument("--only-build", action="store_true", help="check only that the file builds")
    arguments = parser.parse_args()
    target = arguments.target
    on_host = target in ("gcc", "clang")

    compile_source = compiler_for(target)
    prelude = cleanly(run([arguments.print_prelude, "host" if on_host else target], b"")).decode()
    prelude += '#line 1 "source"\n'
    language = arguments.language.read_text(encoding="utf-8")
    code = cleanly(compile_source(prelude + language))
    if arguments.only_build:
        return
    for symbol in (b"dot__yoke_plain", b"group_sums__yoke_group", b"relay__yoke_grid"):
        expect(symbol in code, f"no symbol {symbol!r}")
    check_misuse(compile_source(prelude + MISUSE))

    if on_host:
        check_vectorised(compile_source, prelude)
    elif target == "cuda":
        check_against_cuda(compile_source, prelude)
    elif target == "spirv":
        check_translation(code)
    elif target == "opencl":
        check_without_extensions(prelude)


if __name__ == "__main__":
    main()
