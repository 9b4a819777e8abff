"""Adapters with the same sonames and another ABI."""

import unittest

from optional_dependency import require_folder
from sandbox import Sandbox

EARLIER = require_folder("YOKE_TEST_ONEAPI_2025_2", "the adapters of oneAPI 2025.2")


class EarlierRelease(Sandbox):
    def test_is_skipped_with_the_reason(self) -> None:
        working = self.place("own", "cuda", "cuda")
        listing = self.list(UR_ADAPTERS_SEARCH_PATH=EARLIER / "lib", ASAN_OPTIONS="detect_leaks=0")
        self.assertEqual(listing.paths, [working])
        for name in ("level_zero", "level_zero_v2", "opencl"):
            self.assertIn("earlier ABI", listing.report(name)["reason"])
            self.assertIn("2025.3", listing.report(name)["remedy"])


if __name__ == "__main__":
    unittest.main()
