"""Yoke's OpenCL adapter, which `yoke run` puts in place of Intel's, on Intel's GPU driver."""

import unittest
from pathlib import Path

from oneapi import client
from programs import kernels_with_flags, program
from rig import MODEL, RigTest, run_on_rig
from support import BUILD, YOKE


class OpenCL(RigTest):
    adapter = BUILD / "libur_adapter_opencl.so.0"

    def expect_success(self, *command: str | Path) -> None:
        with self.subTest(command):
            self.expect(self.run_on_yoke(*command, ONEAPI_DEVICE_SELECTOR="opencl:gpu"), 0)

    def test_the_conformance_suite(self) -> None:
        suite = (YOKE, "conform", "--adapter", self.adapter, "--device", "opencl:gpu")
        self.expect(run_on_rig(*suite), 0)
        # Without a compiler the suite would skip most of its tests, and still succeed.
        self.expect(run_on_rig(*suite, "--filter=launch/"), 0, " passed, 0 failed, 0 skipped")

    def test_clients(self) -> None:
        # Not `graphs`: this driver drops a device global's symbol, so Intel's adapter fails it too.
        for name in ("basics", "profiled"):
            self.expect_success(client(name))

    @unittest.skipIf(MODEL.startswith("pvc"), "this GPU has no sampler")
    def test_images(self) -> None:
        self.expect_success(client("images"))

    def test_memory(self) -> None:
        for case in ("copy", "shared", "static-block", "static-buffer"):
            self.expect_success(program("memory"), case)

    def test_kernels_with_the_compilers_flags(self) -> None:
        for case in ("divide", "bfloat16", "esimd", "link"):
            self.expect_success(kernels_with_flags(), case)


unittest.main()
