#!/usr/bin/env python3
"""Checks the runner's verdicts on probe.c, and that `yoke conform` reaches the suite."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

PROBE, YOKE, ADAPTER = sys.argv[1:4]


def run(*command: str) -> tuple[int, str]:
    done = subprocess.run(
        [*command, "--adapter", ADAPTER],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    return done.returncode, done.stdout


class Runner(unittest.TestCase):
    def test_each_ending_has_its_verdict(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            junit = Path(folder, "results.xml")
            status, output = run(PROBE, "--filter=probe/[!h]*", "--junit", str(junit))
            suite = ElementTree.parse(junit).getroot()
        self.assertEqual(status, 1)
        self.assertIn(f"adapter: {Path(ADAPTER).resolve()}\n", output)
        for part in [
            "word 0 of 4 is 0, not 1",
            "download_word(new_words(1)) is 0, not 5",
            "the word is zero",
            "gave UR_RESULT_SUCCESS, not UR_RESULT_ERROR_INVALID_VALUE",
            "left no message",
            "4 is 4, not from 2 to 3",
            "probe.c:",
            "FAILED      probe/crash: crashed: Killed",
            "FAILED      probe/early_exit: the process exited early",
            " objects are alive, not ",
            "FAILED      probe/bad_exit: the process exited with status 3",
            "unsupported probe/lacking: no such feature",
            "known fault probe/faulty_and_failing: on record",
            "FAILED      probe/faulty_but_passing: unexpected pass",
            "known fault probe/flaky: now and then",
        ]:
            self.assertIn(part, output)
        self.assertNotIn("\r", output)
        self.assertEqual(output.splitlines()[-1], "1 passed, 19 failed, 3 skipped")
        self.assertEqual(
            [len(suite.findall(path)) for path in ("testcase", "*/failure", "*/skipped")],
            [23, 19, 3],
        )

    def test_hang_costs_one_test(self) -> None:
        status, output = run(PROBE, "--filter=hang,sound", "--timeout=3")
        self.assertIn("FAILED      probe/hang: hung", output)
        self.assertEqual((status, output.splitlines()[-1]), (1, "1 passed, 1 failed, 0 skipped"))

    def test_skips_alone_do_not_fail(self) -> None:
        status, output = run(PROBE, "--filter", "lacking, probe/s*d")
        self.assertEqual((status, output.splitlines()[-1]), (0, "1 passed, 0 failed, 1 skipped"))

    def test_matching_nothing_fails(self) -> None:
        for option, message in [("--filter=absent", "no test"), ("--device=hip:7", "no device")]:
            status, output = run(PROBE, option)
            self.assertEqual(status, 1)
            self.assertIn(message, output)

    def test_bad_usage(self) -> None:
        for option in ["--timeout=soon", "--kernels=/absent", "--print-source=vax", "--what", "x"]:
            self.assertEqual(run(PROBE, option)[0], 2, option)

    def test_yoke_conform(self) -> None:
        name = "adapter/counts_references"
        self.assertEqual(run(YOKE, "conform", "--list", "--filter", name), (0, name + "\n"))
        status, output = run(YOKE, "conform", "--device", "host", "--filter", name)
        self.assertEqual((status, output.splitlines()[-1]), (0, "1 passed, 0 failed, 0 skipped"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
