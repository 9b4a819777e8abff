"""Runs each workload of workloads.cpp, which checks its own results. No time is asserted."""

import unittest

from oneapi import ONEAPI, build_client
from support import BUILD, YOKE, CommandTest, run

PROGRAM = BUILD / "test" / "clients" / "workloads"
NAMES = ["loop", "chained-loop", "no-loop", "allocate-and-copy", "two-kernels", "kernel-and-copy"]


class Workloads(CommandTest):
    def test_on_intels_cpu_runtime(self) -> None:
        result = run(
            YOKE,
            "run",
            PROGRAM,
            "--quick",
            *NAMES,
            OCL_ICD_VENDORS=ONEAPI / "etc" / "OpenCL" / "vendors",
            UR_LOG_LOADER="info",
        )
        self.expect(result, 0, str(BUILD / "libur_adapter_opencl.so.0"), *NAMES)


build_client("workloads", PROGRAM)
unittest.main()
