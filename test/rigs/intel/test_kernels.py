"""Runs the cases of kernels.cpp on Yoke's adapter."""

import unittest

from programs import kernels_with_flags, program
from rig import RigTest

KERNELS = program("kernels")
WITH_FLAGS = kernels_with_flags()


class Kernels(RigTest):
    def test_each_kind_builds_and_launches(self) -> None:
        for case in ("bfloat16", "esimd", "esimd-bfloat16", "link", "link-esimd"):
            with self.subTest(case):
                self.expect(self.run_on_yoke(KERNELS, case), 0, "end of main")

    def test_a_bad_compile_option_reaches_the_driver_at_link(self) -> None:
        bad = {"SYCL_PROGRAM_APPEND_COMPILE_OPTIONS": "-no-such-option"}
        for case in ("link-esimd", "esimd-bfloat16"):
            with self.subTest(case):
                self.expect(self.run_on_yoke(KERNELS, case, **bad), 1, "FAILED", "no-such-option")

    def test_the_compilers_flags_are_accepted(self) -> None:
        for case in ("divide", "bfloat16", "link"):
            with self.subTest(case):
                self.expect(self.run_on_yoke(WITH_FLAGS, case), 0, "end of main")


unittest.main()
