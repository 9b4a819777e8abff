"""Runs `yoke conform` on a rig with two cards, which the tests of peers and contexts need."""

import re
import unittest

from rig import ADAPTER, IS_AMD, MODEL, ON_COPY_ENGINE, RigTest, run_on_rig
from support import BUILD, YOKE

DEVICE = "hip:0" if IS_AMD else "level_zero:0"


class Conformance(RigTest):
    def test_with_the_drivers_defaults(self) -> None:
        self.expect_the_suite_to_pass()

    @unittest.skipIf(IS_AMD, "HIP's copies always move their data")
    def test_with_copies_that_move_their_data(self) -> None:
        self.expect_the_suite_to_pass(**ON_COPY_ENGINE)

    @unittest.skipUnless(MODEL == "pvc_2tile", "it needs tiles")
    def test_on_both_tiles_as_one_device(self) -> None:
        self.expect_the_suite_to_pass(ZE_FLAT_DEVICE_HIERARCHY="COMPOSITE")

    @unittest.skipIf(MODEL == "lnl", "its driver copies with kernels whatever the key says")
    def test_wrong_data_that_the_rig_moved_is_not_excused(self) -> None:
        probe = [BUILD / "test" / "conformance" / "probe", "--adapter", ADAPTER, "--device", DEVICE]
        wrong = "--filter=wrong_data,wrong_word,wrong_condition"
        self.expect(run_on_rig(*probe, wrong, **ON_COPY_ENGINE), 1, "0 passed, 3 failed")

    def expect_the_suite_to_pass(self, **variables: str) -> None:
        result = run_on_rig(
            YOKE,
            "conform",
            "--adapter",
            ADAPTER,
            "--device",
            DEVICE,
            YOKE_RIG_DEVICES="2",
            **variables,
        )
        print(variables, result.stdout)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(
            re.findall("^adapter: (.*)", result.stdout, re.M), [str(ADAPTER.resolve())]
        )
        # Without a compiler the suite would skip most of its tests, and still succeed.
        passed, skipped = re.findall(r"(\d+) passed, 0 failed, (\d+) skipped", result.stdout)[0]
        self.assertGreater(int(passed), 4 * int(skipped))


unittest.main()
