"""Runs the SYCL programs of test/clients/language on the simulated driver, and ptxas on their PTX.

No kernel runs there, so their values are wrong. But each must build and launch.
"""

import unittest

from oneapi import LANGUAGE_SUBJECTS, language_program
from optional_dependency import require_folder
from support import BUILD, YOKE, CommandTest, run

LLVM = require_folder("YOKE_TEST_LLVM", "llvm-spirv and the vendors' device libraries")
PTXAS = require_folder("YOKE_TEST_CUDA", "the tools of CUDA 12") / "bin" / "ptxas"
START = "// Translated from SPIR-V by Yoke\n"


class Language(CommandTest):
    def check(self, subject: str) -> None:
        loaded, module = self.scratch / subject, self.scratch / "module.ptx"
        result = run(
            *(YOKE, "run", "--device", "cuda:0", "--", language_program(subject)),
            timeout=600,
            LD_LIBRARY_PATH=BUILD / "test" / "drivers" / "cuda",
            YOKE_LLVM_PREFIX=LLVM,
            YOKE_KERNEL_CACHE_DIR=BUILD / "kernel_cache",
            YOKE_SIM_PTX_FILE=loaded,
        )
        self.assertIn("total: ", result.stdout, result.stderr)
        self.assertNotIn("EXCEPTION", result.stdout)
        texts = set(loaded.read_text().split(START)[1:])
        self.assertTrue(texts)
        for text in texts:
            # The adapter's own fill kernel may follow, with a version line of its own.
            module.write_text(".version".join(text.split(".version")[:2]))
            self.expect(run(PTXAS, "-arch=sm_90", "-O0", module, "-o", self.scratch / "out"), 0)

    def test_every_kernel_assembles(self) -> None:
        for subject in (*LANGUAGE_SUBJECTS, "images", "bindless"):
            with self.subTest(subject):
                self.check(subject)


unittest.main()
