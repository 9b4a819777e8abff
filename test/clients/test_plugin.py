"""Programs that open libsycl late, with the library plugin.cpp, and jobs of several releases."""

import sys
import unittest

from client_test import ClientTest, call_count, opencl_adapters, run_alone
from oneapi import OLDEST, RELEASE, client
from support import BUILD

PLUGIN = client("plugin")
BESIDE_LIBYOKE = BUILD / "test" / "clients" / "beside_libyoke"
OPEN_PLUGIN = "import ctypes, sys; print('SYCL gives', ctypes.CDLL(sys.argv[1]).find_answer())"

# Before libsycl is there, the driver of 2025.3 starts only with oneAPI's libraries on the path.
FOR_DRIVER = {"LD_LIBRARY_PATH": OLDEST.folder / "lib"} if RELEASE == OLDEST else {}


class Plugin(ClientTest):
    def test_from_python(self) -> None:
        result = self.through_layers(sys.executable, "-c", OPEN_PLUGIN, PLUGIN)
        self.expect(result, 0, "SYCL gives 42", "find_answer_kernel")

    def test_from_python_with_a_device_chosen(self) -> None:
        result = self.on_yoke(
            *(sys.executable, "-c", OPEN_PLUGIN, PLUGIN),
            options=["--device", "opencl:cpu"],
            **FOR_DRIVER,
        )
        self.expect(result, 0, "SYCL gives 42")

    @unittest.skipIf(RELEASE == OLDEST, "the other release would be the same")
    def test_each_child_of_a_script_has_its_own_release(self) -> None:
        lines = [
            f"OCL_ICD_VENDORS='{release.cpu_driver}' '{client('cached', release)}'"
            for release in (RELEASE, OLDEST, RELEASE)
        ]
        result = self.through_layers(self.script("\n".join(["#!/bin/sh -e", *lines])))
        self.assertEqual(result.stdout, 3 * "the answer is 42\n")
        self.assertEqual(len(opencl_adapters(result)), 3, result.stderr)
        self.assertEqual(call_count(result, RELEASE.launch_call), 2, result.stderr)
        self.assertEqual(call_count(result, OLDEST.launch_call), 1, result.stderr)

    def test_beside_libyoke(self) -> None:
        turns = ["libyoke gives 1998", "SYCL gives 42"]
        for first, order in (("libyoke", turns), ("sycl", turns[::-1])):
            with self.subTest(first, wrapper="yoke run"):
                result = self.through_layers(BESIDE_LIBYOKE, PLUGIN, first, **FOR_DRIVER)
                self.assertEqual(result.stdout.splitlines(), 2 * order)
                self.assertIn("find_answer_kernel", result.stderr)
            with self.subTest(first, wrapper="none"):
                result = run_alone(BESIDE_LIBYOKE, PLUGIN, first, **FOR_DRIVER)
                self.expect(result, 0)
                self.assertEqual(result.stdout.splitlines(), 2 * order)


unittest.main()
