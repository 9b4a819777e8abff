"""Runs additions.cpp, which uses what oneAPI 2026 added, on Yoke's adapters."""

import os
import unittest

from client_test import ClientTest, call_count
from oneapi import NEWEST, RELEASE, client
from support import BUILD, YOKE, Result, run

PROGRAM = client("additions")
# Each check that the release's headers allow, with the call that it must lead to.
CHECKS = {"prefetch to the host": "urEnqueueUSMPrefetch", "device-wide wait": "urDeviceWaitExp"}
if RELEASE.name >= "2026_1":
    CHECKS["host task"] = "urEnqueueHostTaskExp"
if RELEASE == NEWEST:
    CHECKS["reusable event"] = "urEventCreateExp"
    CHECKS["host registration"] = "urUSMHostAllocRegisterExp"


class Additions(ClientTest):
    def expect_checks(self, result: Result, *absent: str) -> None:
        self.assertNotIn("VALIDATION", result.stderr)
        for name, call in CHECKS.items():
            with self.subTest(name):
                self.expect(result, 0, f"{'absent' if name in absent else 'ok'}: {name}")
                self.assertEqual(call_count(result, call) == 0, name in absent, result.stderr)

    def test_on_intels_cpu_runtime(self) -> None:
        self.expect(self.on_yoke(PROGRAM), 0, "all checks passed")
        self.expect_checks(self.through_layers(PROGRAM))

    def test_on_the_simulated_cuda_driver(self) -> None:
        options = ["--device", "cuda:0", "--show-adapters", "--validate", "--trace"]
        result = run(
            *(YOKE, "run", *options, PROGRAM, "--no-kernels"),
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
        )
        self.expect(result, 0, f"gets cuda from {BUILD}")
        self.expect_checks(result)


unittest.main()
