"""Runs root_group.cpp, a SYCL program built by oneAPI, under `yoke run`."""

import json
import os
import unittest

from oneapi import ONEAPI, build_client
from support import BUILD, YOKE, CommandTest, run

PROGRAM = BUILD / "test" / "clients" / "root_group"


class RootGroup(CommandTest):
    def test_on_intels_cpu_runtime(self) -> None:
        result = run(
            YOKE,
            "run",
            PROGRAM,
            OCL_ICD_VENDORS=ONEAPI / "etc" / "OpenCL" / "vendors",
            UR_LOG_LOADER="info",
        )
        self.expect(result, 0, str(BUILD / "libur_adapter_opencl.so.0"), "all checks passed")

    def test_the_grid_fills_a_simulated_gpu(self) -> None:
        # OpenCL runs one group. This driver runs no PTX, so only the launch can be checked.
        launches = self.scratch / "launches"
        run(
            YOKE,
            "run",
            "--device",
            "cuda:0",
            PROGRAM,
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            YOKE_SIM_MULTIPROCESSORS="5",
            YOKE_SIM_BLOCKS_PER_MULTIPROCESSOR="3",
            YOKE_SIM_LAUNCH_FILE=launches,
        )
        first = json.loads(launches.read_text().splitlines()[0])
        self.assertTrue(first["cooperative"])
        self.assertEqual((first["grid"], first["block"]), ([15, 1, 1], [32, 1, 1]))


build_client("root_group", PROGRAM)
unittest.main()
