"""Runs graphs.cpp, a SYCL program built by oneAPI, on Yoke's OpenCL adapter."""

import unittest

from oneapi import ONEAPI, build_client
from support import BUILD, YOKE, CommandTest, run

PROGRAM = BUILD / "test" / "clients" / "graphs"


class Graphs(CommandTest):
    def test_on_intels_cpu_runtime(self) -> None:
        result = run(
            YOKE,
            "run",
            PROGRAM,
            OCL_ICD_VENDORS=ONEAPI / "etc" / "OpenCL" / "vendors",
            UR_LOG_LOADER="info",
        )
        self.expect(result, 0, str(BUILD / "libur_adapter_opencl.so.0"), "all checks passed")


build_client("graphs", PROGRAM)
unittest.main()
