"""A program that needs a device sanitizer keeps it under `yoke run`, on Intel's CPU runtime."""

import unittest

from oneapi import ONEAPI, client
from support import YOKE, CommandTest, run

PROGRAM = client("sanitized")
DRIVER = {"OCL_ICD_VENDORS": ONEAPI / "etc" / "OpenCL" / "vendors"}


class Sanitized(CommandTest):
    def test_a_correct_program_runs_and_is_told_whose_adapters_it_has(self) -> None:
        notice = f"yoke: UR_LAYER_ASAN is part of {ONEAPI}"
        self.expect(run(YOKE, "run", PROGRAM, **DRIVER), 0, notice, "end of main")

    def test_the_overflow_is_found(self) -> None:
        alone = run(PROGRAM, "overflow", **DRIVER)
        self.assertNotEqual(alone.returncode, 0)
        result = run(YOKE, "run", PROGRAM, "overflow", **DRIVER)
        self.expect(result, alone.returncode, "out-of-bounds-access on Device USM")

    def test_yokes_layers_are_in_front(self) -> None:
        result = run(YOKE, "run", "--validate", "--trace", PROGRAM, **DRIVER)
        self.expect(result, 0, "DeviceSanitizer: ASAN", "urEnqueueKernelLaunch", "end of main")
        self.assertNotIn("<VALIDATION>", result.stderr)


unittest.main()
