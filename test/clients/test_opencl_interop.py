"""Runs opencl_interop.cpp, which mixes SYCL with OpenCL, on Yoke's OpenCL adapter."""

import unittest

from oneapi import ONEAPI, build_client
from support import BUILD, YOKE, CommandTest, run

PROGRAM = BUILD / "test" / "clients" / "opencl_interop"


class Interop(CommandTest):
    def test_on_intels_driver(self) -> None:
        result = run(YOKE, "run", PROGRAM, OCL_ICD_VENDORS=ONEAPI / "etc" / "OpenCL" / "vendors")
        self.expect(result, 0, "all checks passed")


build_client("opencl_interop", PROGRAM)
unittest.main()
