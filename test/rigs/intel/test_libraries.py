"""Runs oneMKL's gemm and oneDNN's matmul on Yoke's adapter, on each device of a context."""

import unittest

from optional_dependency import require_folder
from programs import program
from rig import DEVICES_ON_A_CARD, RigTest

FOLDER = require_folder("YOKE_TEST_ONEAPI_LIBRARIES", "oneMKL and oneDNN of oneAPI 2025.3")
ONEMKL = ["sycl_blas.so.5", "intel_ilp64.so.2", "sequential.so.2", "core.so.2"]
LIBRARIES = program(
    "libraries",
    "-DMKL_ILP64",
    f"-isystem{FOLDER / 'include'}",
    f"-L{FOLDER / 'lib'}",
    f"-Wl,-rpath,{FOLDER / 'lib'}",
    *(f"-l:libmkl_{name}" for name in ONEMKL),
    "-ldnnl",
)


class Libraries(RigTest):
    def multiply(self, library: str) -> None:
        for cards in (1, 2):
            with self.subTest(cards=cards):
                result = self.run_on_yoke(LIBRARIES, library, YOKE_RIG_DEVICES=str(cards))
                devices = cards * DEVICES_ON_A_CARD
                self.expect(result, 0, f"in the context: {devices}", "end of main")

    def test_onemkl(self) -> None:
        self.multiply("onemkl")

    def test_onednn(self) -> None:
        self.multiply("onednn")


unittest.main()
