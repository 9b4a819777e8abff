"""A SYCL program whose static objects outlive HIP's ends with status 0."""

import unittest
from pathlib import Path

from oneapi import AMD, build
from rig import RigTest
from support import BUILD

PROGRAM = BUILD / "test" / "rigs" / "amd" / "static_objects"


class Exit(RigTest):
    def test_each_kind_of_object(self) -> None:
        for case in ("queue", "late_queue", "usm", "buffer", "buffer_over_memory", "pending"):
            with self.subTest(case):
                result = self.run_on_yoke(
                    "timeout", "60", PROGRAM, case, YOKE_RIG_KERNEL_MICROSECONDS="5000"
                )
                self.expect(result, 0, "main has ended")


build(Path(__file__).with_name("static_objects.cpp"), PROGRAM, targets=[AMD])
unittest.main()
