"""Runs each workload of workloads.cpp, which checks its own results. No time is asserted."""

import unittest

from client_test import ClientTest
from oneapi import client

PROGRAM = client("workloads")
NAMES = [
    *("loop", "chained-loop", "no-loop", "launch-and-wait", "five-and-wait", "independent"),
    *("fills-and-copies", "reductions", "buffer"),
    *("allocate-and-copy", "two-kernels", "kernel-and-copy"),
]


class Workloads(ClientTest):
    def test_on_intels_cpu_runtime(self) -> None:
        self.expect(self.on_yoke(PROGRAM, "--quick", *NAMES, options=["--batch"]), 0, *NAMES)


unittest.main()
