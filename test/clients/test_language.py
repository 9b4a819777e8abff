"""Runs the programs of the folder `language` on Intel's CPU runtime, which proves their checks."""

import signal
import unittest

from client_test import ClientTest, run_alone
from oneapi import language_program
from support import YOKE

# What output.cpp prints, in any order, and what it says with --assert.
PRINTED = [
    "plain: 100% text",
    "ints: -1 42 4294967295 ff FF 10 x",
    "narrow: -5 -300 65535",
    "narrowed: 1 -1 ff the 7",
    "longs: 1 -5000000000 18446744073709551615 123456789ab",
    "floats: 1.500000 1 -0.38 1.000000e+100 0.25",
    "widths: [    1] [1    ] [00001] [+1] [   2.500]",
    "strings: first 1 [   pad] [cut]",
    "item 0 of group 0",
    "item 23 of group 0",
    "item 46 of group 1",
    "item 69 of group 1",
    "stream 0: 0 0 0.25 0, 0 ff",
    "stream 1: -5000000000 1.5 1.25 1, -1 100",
    "stream 2: -10000000000 3 2.25 2, -2 101",
]
ASSERTED = ["output.cpp:", "[37,0,0]", "[2,0,0]", "item.get_global_id(0) != culprit"]
# The runtime's vectorizer takes three quarters of the time, and only sub-groups need it.
SCALAR = {"CL_CONFIG_USE_VECTORIZER": "False"}


class Language(ClientTest):
    def passes(self, subject: str, **variables: str) -> list[str]:
        result = self.on_yoke(language_program(subject), **variables)
        self.expect(result, 0, "all checks passed", " 0 failed")
        return result.stdout.splitlines()

    def test_ids(self) -> None:
        self.passes("ids")

    def test_memory(self) -> None:
        self.passes("memory")

    def test_atomics(self) -> None:
        self.passes("atomics", **SCALAR)

    def test_groups(self) -> None:
        self.passes("groups")

    def test_math(self) -> None:
        self.passes("math", **SCALAR)

    def test_integers(self) -> None:
        self.passes("integers", **SCALAR)

    def test_images(self) -> None:
        self.passes("images", **SCALAR)

    def test_output(self) -> None:
        own = ("device: ", "ok: ", "all checks", "total: ")
        lines = [line for line in self.passes("output") if not line.startswith(own)]
        self.assertCountEqual(lines, PRINTED)
        failing = run_alone(YOKE, "run", "--", language_program("output"), "--assert")
        self.expect(failing, -signal.SIGABRT, *ASSERTED)


if __name__ == "__main__":
    unittest.main()
