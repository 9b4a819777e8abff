"""Runs `yoke conform` on a rig with two cards, which the tests of peers and contexts need."""

import re
import unittest

from rig import ADAPTER, IS_AMD, RigTest, run_on_rig
from support import YOKE


class Conformance(RigTest):
    def test_the_suite_passes(self) -> None:
        device = "hip:0" if IS_AMD else "level_zero:0"
        result = run_on_rig(
            YOKE, "conform", "--adapter", ADAPTER, "--device", device, YOKE_RIG_DEVICES="2"
        )
        print(result.stdout)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(
            re.findall("^adapter: (.*)", result.stdout, re.M), [str(ADAPTER.resolve())]
        )
        # Without a compiler the suite would skip most of its tests, and still succeed.
        passed, skipped = re.findall(r"(\d+) passed, 0 failed, (\d+) skipped", result.stdout)[0]
        self.assertGreater(int(passed), 4 * int(skipped))


unittest.main()
