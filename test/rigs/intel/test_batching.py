"""Intel's driver replays the loops of batching.cpp: the card gets each launch once, in order."""

import re
import unittest

from programs import program
from rig import ON_COPY_ENGINE, RigTest

BATCHING = program("batching")
LAUNCHES = list("1234567") * 200


class Batching(RigTest):
    def count_lists(self, case: str, batch: str = "1", **variables: str) -> int:
        result = self.run_on_yoke(
            BATCHING,
            case,
            YOKE_BATCH=batch,
            YOKE_RIG_LOG="1",
            UR_LOG_LEVEL_ZERO="debug",
            **variables,
        )
        self.expect(result, 0, "end of main")
        launches = re.findall(r"kernel: (\d+) x 1 x 1 groups of 2 x", result.stderr)
        self.assertTrue(launches == LAUNCHES, f"the card got {''.join(launches)}")
        return result.stderr.count("recorded a list of")

    def test_a_loop_is_recorded_once_and_not_by_default(self) -> None:
        for case in ("wait", "events"):
            with self.subTest(case):
                self.assertIn(self.count_lists(case), range(1, 9))
                self.assertEqual(self.count_lists(case, batch="auto"), 0)

    def test_beside_a_copy_engine(self) -> None:
        self.assertGreater(self.count_lists("wait", **ON_COPY_ENGINE), 0)

    def test_with_the_host_ahead_of_the_card(self) -> None:
        self.assertGreater(self.count_lists("ahead", YOKE_RIG_KERNEL_MICROSECONDS="300"), 1)

    def test_after_a_free(self) -> None:
        self.assertGreater(self.count_lists("free", YOKE_MEMORY_CACHE="0"), 1)


unittest.main()
