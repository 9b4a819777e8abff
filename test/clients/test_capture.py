"""Runs capture.cpp, which captures queues in graphs, on Yoke's adapters."""

import os
import unittest

from client_test import ClientTest, call_count
from oneapi import client
from support import BUILD, YOKE, Result, run

PROGRAM = client("capture")


class Capture(ClientTest):
    def expect_replays(self, result: Result, count: int) -> None:
        self.expect(result, 0, "all checks passed")
        self.assertNotIn("VALIDATION", result.stderr)
        self.assertEqual(call_count(result, "urEnqueueGraphExp"), count, result.stderr)

    def test_on_intels_cpu_runtime(self) -> None:
        self.expect(self.on_yoke(PROGRAM), 0, "all checks passed")
        self.expect_replays(self.through_layers(PROGRAM), 22)

    def test_on_the_simulated_cuda_driver(self) -> None:
        options = ["--device", "cuda:0", "--show-adapters", "--validate", "--trace"]
        result = run(
            *(YOKE, "run", *options, PROGRAM, "--no-kernels"),
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
        )
        self.expect(result, 0, f"gets cuda from {BUILD}")
        self.expect_replays(result, 7)


unittest.main()
