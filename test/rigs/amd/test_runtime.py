"""Runs the tests of test/bindings/hip on AMD's real runtime, and what differs between GPUs."""

import re
import unittest
from pathlib import Path

from rig import ADAPTER, RigTest, run_on_rig
from support import BUILD, YOKE

TESTS = BUILD / "test" / "bindings" / "hip_runtime_tests"
TWO_WIDTHS = "wavefronts/a_kernel_has_the_width_of_its_code"


class Runtime(RigTest):
    def run_tests(self, *command: str | Path, **variables: str) -> str:
        options = ("--adapter", ADAPTER, "--device", "hip:0", "--verbose")
        result = run_on_rig(*command, *options, YOKE_RIG_DEVICES="2", **variables)
        self.expect(result, 0, f"adapter: {ADAPTER.resolve()}", " passed, 0 failed")
        # None of these tests needs a kernel's result.
        self.assertNotIn("lack data", result.stdout)
        self.assertNotIn("mock HSA:", result.stdout + result.stderr)
        return result.stdout

    def test_all_pass(self) -> None:
        # A kernel takes long enough for a command that does not wait for it to overtake it.
        output = self.run_tests(TESTS, YOKE_RIG_KERNEL_MICROSECONDS="3000")
        skipped = set(re.findall(r"^unsupported +(\S+):", output, re.M))
        self.assertLessEqual(skipped, {"last_error/the_programs_own_stays", TWO_WIDTHS})

    def test_gfx1100_has_images(self) -> None:
        output = self.run_tests(TESTS, "--filter", "images/*", YOKE_RIG_GPU="gfx1100")
        self.assertIn("0 skipped", output)
        topics = "image/*,bindless/*"
        output = self.run_tests(YOKE, "conform", "--filter", topics, YOKE_RIG_GPU="gfx1100")
        skipped = re.findall(r"^unsupported +(\S+):", output, re.M)
        levels = "bindless/each_level_has_its_size_and_its_pixels"
        self.assertEqual(skipped, ["image/refused_where_not_claimed", levels])

    def test_gfx1100_has_two_widths(self) -> None:
        output = self.run_tests(TESTS, "--filter", TWO_WIDTHS, YOKE_RIG_GPU="gfx1100")
        self.assertIn("1 passed, 0 failed, 0 skipped", output)

    def test_gfx942_refuses_images(self) -> None:
        output = self.run_tests(YOKE, "conform", "--filter", "image/*", YOKE_RIG_GPU="gfx942")
        self.assertRegex(output, r"(?m)^(ok|passed) +image/refused_where_not_claimed")


unittest.main()
