"""Runs bindless_copies.cpp on the simulated CUDA driver, under both layers."""

import os
import unittest

from oneapi import client
from support import YOKE, CommandTest, run

PROGRAM = client("bindless_copies")


class BindlessCopies(CommandTest):
    def test_every_copy_moves_its_pixels_and_is_traced(self) -> None:
        result = run(
            *(YOKE, "run", "--validate", "--trace", "--device", "cuda:0", PROGRAM),
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
        )
        self.expect(result, 0, "all checks passed")
        self.assertNotIn("absent", result.stdout)
        self.assertNotIn("VALIDATION", result.stderr)
        # Six images of 8-byte pixels and the USM go up whole, and then a part of each does.
        pixels = (21 + 45 + 180 + 36 + 180 + 384 + 45) + (19 + 28 + 84 + 21 + 84 + 210 + 18)
        self.assertRegex(result.stderr, rf"(?m)^ +14 .* {8 * pixels} .*  copy host to device$")


unittest.main()
