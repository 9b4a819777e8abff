"""Runs sharing.cpp, in which two SYCL processes share memory, on the simulated CUDA driver."""

import os
import unittest

from client_test import ClientTest
from oneapi import NEWEST, RELEASE, client
from support import YOKE, run

CHECKS = ["exportable memory"]
if not RELEASE.is_compilers:
    CHECKS.append("memory")
if RELEASE == NEWEST:
    CHECKS += ["event", "physical memory"]


class Sharing(ClientTest):
    def test_on_the_simulated_cuda_driver(self) -> None:
        result = run(
            *(YOKE, "run", "--device", "cuda:0", "--validate", client("sharing")),
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
        )
        self.expect(result, 0, *(f"ok: {name}" for name in CHECKS))
        self.assertNotIn("VALIDATION", result.stderr)


unittest.main()
