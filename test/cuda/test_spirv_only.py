"""Runs spirv_only.cpp, built for SPIR-V alone, and checks what reaches the simulated driver."""

import json
import os
import re
import sys
import unittest
from pathlib import Path
from typing import Any

import oneapi
from optional_dependency import require_folder
from support import BUILD, YOKE, CommandTest, Result, run

LLVM = require_folder("YOKE_TEST_LLVM", "the translator's tools")
PROGRAM = BUILD / "test" / "cuda" / f"spirv_only_{oneapi.RELEASE.name}"
# The compiler drops the argument that brings specialization constants at -O2, and not at -O1.
UNOPTIMIZED = PROGRAM.with_name(PROGRAM.name + "_O1")
SPLIT = ["-fsycl-device-code-split=per_kernel", "-fsycl-allow-device-image-dependencies"]
PRELOAD = BUILD / "tools" / "libyoke_preload.so"
OPEN_PLUGIN = """
import ctypes, _ctypes, os, sys
os.environ["ONEAPI_DEVICE_SELECTOR"] = "cuda:0"
for _ in range(2):
    plugin = ctypes.CDLL(sys.argv[1])
    plugin.find_answer()
    _ctypes.dlclose(plugin._handle)
"""


class SpirvOnly(CommandTest):
    def simulate(self, *command: str | Path, **variables: str | Path) -> Result:
        for name in ("launches", "ptx"):
            (self.scratch / name).write_text("")
        return run(
            *command,
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            YOKE_LLVM_PREFIX=LLVM,
            YOKE_SIM_LAUNCH_FILE=self.scratch / "launches",
            YOKE_SIM_PTX_FILE=self.scratch / "ptx",
            **variables,
        )

    def on_gpu(self, *cases: str) -> Result:
        return self.simulate(YOKE, "run", "--device", "cuda:1", PROGRAM, *cases)

    def launches(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (self.scratch / "launches").read_text().splitlines()]

    def kernels(self) -> list[str]:
        return [re.sub(r"^_ZTS\d+", "", launch["function"]) for launch in self.launches()]

    def numbers(self) -> list[set[int]]:
        """For each launch, the program's seven-digit constants in the PTX of its kernel."""
        texts = (self.scratch / "ptx").read_text().split("\n.version")
        found = []
        for launch in self.launches():
            body = texts[launch["ptx_count"]].split(f".entry {launch['function']}(")[1]
            body = body.split(".entry")[0]
            found.append({int(match[0]) for match in re.finditer(r"\b(\d)\1{5}\d\b", body)})
        return found

    def test_arguments_local_memory_and_imports(self) -> None:
        self.expect(self.on_gpu("plain", "local", "imports", "variable"), 0)
        self.assertEqual(self.kernels(), ["Plain", "Tiled", "Scratch", "Imports", "Direct"])
        plain, tiled, scratch, *_ = self.launches()
        self.assertEqual((plain["device"], plain["arguments"][1]), (1, "2a000000"))
        self.assertEqual((tiled["block"], tiled["shared_bytes"]), ([64, 1, 1], 512))
        self.assertEqual(scratch["shared_bytes"], 1024)
        self.assertEqual(self.numbers()[3], {3333333})

    def test_each_set_of_constants_is_compiled_in(self) -> None:
        cache = {"SYCL_CACHE_PERSISTENT": "1", "SYCL_CACHE_DIR": self.scratch / "cache"}
        runs = [(PROGRAM, "cuda:1", {}), (PROGRAM, "cuda", cache), (PROGRAM, "cuda", cache)]
        runs += [(UNOPTIMIZED, "cuda:1", {})] * oneapi.RELEASE.is_compilers
        for program, device, variables in runs:
            with self.subTest(program.name, device=device):
                command = (YOKE, "run", "--device", device, program, "constants")
                self.expect(self.simulate(*command, **variables), 0)
                self.assertEqual(self.kernels(), ["Number"] * 4)
                self.assertEqual(self.numbers(), [{1111111}, {4444444}, {5555555}, {4444444}])

    def test_constants_of_bundles(self) -> None:
        for case in ("build", "link"):
            with self.subTest(case):
                self.expect(self.on_gpu(case), 0)
                self.assertEqual(self.kernels(), ["Number", "Composite"])
                self.assertEqual(self.numbers(), [{6666666}, {7777777}])

    def test_what_would_be_wrong_is_refused(self) -> None:
        for case, reason in {
            "kernel_object": "submit its function object",
            "both": "device_image_scope",
            "copy": "device-code-split",
            "partial": "non-uniform groups",
        }.items():
            with self.subTest(case):
                self.expect(self.on_gpu(case), 1, reason)
                self.assertEqual(self.launches(), [])

    def test_the_cpu_keeps_its_images_beside_the_gpu(self) -> None:
        result = self.simulate(
            *(YOKE, "run", "--device", "cuda:0;opencl:cpu", PROGRAM),
            *("imports", "build", "cpu", "imports", "build", "kernel_object"),
            OCL_ICD_VENDORS=oneapi.RELEASE.cpu_driver,
        )
        self.expect(result, 0)
        self.assertEqual(self.kernels(), ["Imports", "Number", "Composite"])
        self.assertEqual(result.stdout.split()[7::2], ["3333333", "6666666", "7777777", "7777777"])

    def test_a_library_that_python_opens_and_closes(self) -> None:
        """Under oneAPI's own loader, and with the selector set late."""
        (self.scratch / "libur_adapter_cuda.so.0").symlink_to(BUILD / "libur_adapter_cuda.so.0")
        result = self.simulate(
            *(sys.executable, "-c", OPEN_PLUGIN, oneapi.client("plugin")),
            UR_ADAPTERS_SEARCH_PATH=self.scratch,
            LD_PRELOAD=PRELOAD,
        )
        self.expect(result, 0)
        self.assertEqual(["find_answer_kernel" in name for name in self.kernels()], [True, True])


source = Path(__file__).with_name("spirv_only.cpp")
options = [*SPLIT, "--offload-compress", "-Wno-deprecated-declarations"]
oneapi.build(source, PROGRAM, "-O2", *options, targets=[oneapi.SPIRV])
if oneapi.RELEASE.is_compilers:
    oneapi.build(source, UNOPTIMIZED, *options, targets=[oneapi.SPIRV])
unittest.main()
