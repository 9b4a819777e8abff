"""The demo makes all its calls on a rig. Its kernels do not run there, and it has to notice."""

import re
import unittest

from rig import RigTest
from support import BUILD

DEMO = BUILD / "examples" / "yoke-demo"


class Demo(RigTest):
    def test_every_call_succeeds_and_both_results_are_wrong(self) -> None:
        result = self.run_on_yoke(DEMO)
        self.expect(result, 1, "Devices: 0 passed", " 0 skipped")
        devices = int(re.findall(r"(\d+) failed", result.stdout)[0])
        failures = re.findall(r"FAILED: (.*?)(?: gave -?\w.*, not .*)?$", result.stdout, re.M)
        self.assertGreater(devices, 0)
        self.assertEqual(failures, ["SAXPY", "the reduction"] * devices, result.stdout)


unittest.main()
