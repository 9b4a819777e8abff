"""Yoke's adapters and Intel's can share libsycl's persistent cache, in either order."""

import itertools
import unittest

from oneapi import client
from rig import RigTest, run_on_rig
from support import YOKE


class PersistentCache(RigTest):
    def test_in_either_order(self) -> None:
        program = client("cached")
        commands = [[YOKE, "run", "--level-zero", "yoke", program], [program]]
        for backend, step in itertools.product(("opencl", "level_zero"), (1, -1)):
            for command in commands[::step] * 2:
                result = run_on_rig(
                    *command,
                    ONEAPI_DEVICE_SELECTOR=f"{backend}:gpu",
                    SYCL_CACHE_PERSISTENT="1",
                    SYCL_CACHE_DIR=self.scratch / f"{backend}{step}",
                    SYCL_CACHE_TRACE="1",
                )
                self.expect(result, 0, "the answer is")
            self.assertIn("using cached", result.stderr)


unittest.main()
