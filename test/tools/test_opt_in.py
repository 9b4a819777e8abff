"""The adapter files that the wheel puts beside libsycl, under oneAPI's own loaders."""

import os
import sys
import unittest
from pathlib import Path

from optional_dependency import require_folder
from support import BUILD, LIST_PLATFORMS, CommandTest, run

EARLIER = require_folder("YOKE_TEST_ONEAPI_2025_2", "oneAPI 2025.2")
SERVED = [
    require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3"),
    require_folder("YOKE_TEST_ONEAPI_2026_2", "oneAPI 2026.2"),
]


class OptIn(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        (self.scratch / "yoke").symlink_to(BUILD)
        for name in ("cuda", "hip"):
            library = BUILD / f"adapters/opt_in/libopt_in_{name}.so"
            (self.scratch / f"libur_adapter_{name}.so.0").symlink_to(library)

    def platforms(self, oneapi: Path, selector: str, installed: bool = True) -> tuple[int, str]:
        """A size that grows with their number, and what was printed on stderr."""
        variables = {"LD_LIBRARY_PATH": os.environ["SIMULATED_CUDA"], "SYCL_DEVICE_ALLOWLIST": ""}
        if selector:
            variables["ONEAPI_DEVICE_SELECTOR"] = selector
        if installed:
            variables["UR_ADAPTERS_SEARCH_PATH"] = str(self.scratch)
        (libsycl,) = oneapi.glob("lib/libsycl.so.?")
        result = run(sys.executable, "-c", LIST_PLATFORMS, libsycl, timeout=60, **variables)
        self.expect(result, 0)
        return int(result.stdout), result.stderr

    def test_changes_nothing_unasked(self) -> None:
        for oneapi in (EARLIER, *SERVED):
            for selector in ("", "*:gpu", "*:*;!cuda:1"):
                with self.subTest(oneapi=oneapi.name, selector=selector):
                    before = self.platforms(oneapi, selector, installed=False)
                    self.assertEqual(self.platforms(oneapi, selector), before)

    def test_a_selector_gets_the_gpu(self) -> None:
        for oneapi in SERVED:
            for selector in ("cuda:0", "*:*;CUDA:gpu"):
                with self.subTest(oneapi=oneapi.name, selector=selector):
                    size, complaints = self.platforms(oneapi, selector)
                    self.assertGreater(size, self.platforms(oneapi, selector, installed=False)[0])
                    self.assertEqual(complaints, "")

    def test_an_earlier_release_is_told_why_not(self) -> None:
        size, complaints = self.platforms(EARLIER, "cuda:0")
        self.assertEqual((size, complaints.count("\n")), (0, 1), complaints)
        self.assertIn("earlier than 2025.3", complaints)

    def test_a_missing_adapter_is_named(self) -> None:
        (self.scratch / "yoke").unlink()
        size, complaints = self.platforms(SERVED[0], "hip:0")
        self.assertEqual((size, complaints.count("yoke:")), (0, 1), complaints)
        self.assertIn(f"{self.scratch}/yoke/libur_adapter_hip.so.0", complaints)


if __name__ == "__main__":
    unittest.main()
