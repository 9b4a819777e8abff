"""Has AMD's real runtime load and dispatch what is translated from SYCL programs' SPIR-V."""

import json
import unittest

from oneapi import LANGUAGE_SUBJECTS, language_program
from optional_dependency import require_folder
from rig import MODEL, RigTest

LLVM = require_folder("YOKE_TEST_LLVM", "llvm-spirv and the vendors' device libraries")
# The models differ in how they load code, and not in what it computes, so one takes all subjects.
SUBJECTS = {"rocm6": LANGUAGE_SUBJECTS, "rocm6_0": ("memory", "output"), "rocm7": ("output",)}


class Translation(RigTest):
    def check(self, gpu: str) -> None:
        for subject in SUBJECTS[MODEL]:
            with self.subTest(subject):
                file = self.scratch / subject
                result = self.run_on_yoke(
                    language_program(subject),
                    YOKE_RIG_GPU=gpu,
                    YOKE_LLVM_PREFIX=LLVM,
                    YOKE_RIG_LAUNCH_FILE=file,
                )
                self.expect(result, 0, f"Mock {gpu}", "all checks passed")
                kernels = {json.loads(line)["kernel"] for line in file.read_text().splitlines()}
                self.assertGreaterEqual(sum(name.startswith("_ZTS") for name in kernels), 3)

    def test_with_wavefronts_of_64(self) -> None:
        self.check("gfx90a")

    def test_with_wavefronts_of_32(self) -> None:
        self.check("gfx1100")


unittest.main()
