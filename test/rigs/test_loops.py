"""The vendor's compiler takes what libyoke writes for a loop."""

import unittest

from rig import RigTest
from support import BUILD


class Loops(RigTest):
    def test_every_body_builds_and_is_launched(self) -> None:
        self.expect(self.run_on_yoke(BUILD / "test" / "spaces" / "builds"), 0, "PASSED")

    def test_checks_and_the_programs_macros_build(self) -> None:
        for name in ("checks", "sources"):
            program = BUILD / "test" / "kernel_code" / name
            variables = {"YOKE_DEBUG": "1", "YOKE_TEST_ONLY_BUILDS": "1"}
            self.expect(self.run_on_yoke(program, **variables), 0, ": 0 of")


unittest.main()
