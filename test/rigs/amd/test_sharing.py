"""Two processes share memory through AMD's runtime. Only copies move data here."""

import unittest

from rig import RigTest
from support import BUILD


class Sharing(RigTest):
    def test_two_processes_work_on_the_same_memory(self) -> None:
        result = self.run_on_yoke(BUILD / "test" / "sharing" / "two_processes", "work/*")
        self.expect(result, 0, "work/opened_memory_is_usm_until_its_last_close: passed")


unittest.main()
