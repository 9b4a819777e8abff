"""The vendor's compiler takes what libyoke writes for a loop."""

import unittest

from rig import RigTest
from support import BUILD


class Loops(RigTest):
    def test_every_body_builds_and_is_launched(self) -> None:
        self.expect(self.run_on_yoke(BUILD / "test" / "spaces" / "builds"), 0, "PASSED")


unittest.main()
