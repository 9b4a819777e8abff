#!/usr/bin/env python3
"""What `yoke info` says of Level Zero. Runs under checked.py, and takes the yoke command."""

import os
import re
import subprocess
import sys
import unittest

YOKE = sys.argv.pop()
DEVICES = ["Level Zero test GPU 0", "Level Zero test GPU 1"]


def info(**variables: str) -> str:
    environment = {**os.environ, **variables}
    return subprocess.run([YOKE, "info"], env=environment, stdout=subprocess.PIPE, text=True).stdout


def devices(report: str) -> list[str]:
    return re.findall(r"\[level_zero:\d+\] (.*)", report)


class Listing(unittest.TestCase):
    def test_yokes_adapter_is_the_default(self) -> None:
        report = info()
        self.assertEqual(devices(report), DEVICES)
        self.assertIn("Yoke over Intel(R) Level-Zero", report)

    def test_intels_adapter_takes_its_place_when_chosen(self) -> None:
        report = info(UR_ADAPTERS_SEARCH_PATH=os.environ["YOKE_TEST_ONEAPI"] + "/lib")
        self.assertEqual(devices(report), DEVICES)
        self.assertNotIn("Yoke over Intel(R) Level-Zero", report)

    def test_a_missing_driver_is_named_with_its_package(self) -> None:
        report = info(ZE_ENABLE_ALT_DRIVERS="/nonexistent")
        self.assertEqual(devices(report), [])
        self.assertIn("level_zero: no device", report)
        self.assertIn("libze-intel-gpu1", report)


unittest.main()
