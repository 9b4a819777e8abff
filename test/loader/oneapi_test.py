"""Intel's adapters in Yoke's loader, and Yoke's in Intel's."""

import unittest
from pathlib import Path

from optional_dependency import INTEL_ASAN_OPTIONS, INTEL_TSAN_OPTIONS, require_folder
from sandbox import BUILD, Sandbox

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
OPENCL, NATIVE_CPU = 2, 5
INTEL_OPENCL = ONEAPI / "lib/libur_adapter_opencl.so.0"
INTEL_DRIVER: dict[str, str | Path] = {
    "OCL_ICD_VENDORS": ONEAPI / "etc/OpenCL/vendors",
    "ASAN_OPTIONS": INTEL_ASAN_OPTIONS,
    "TSAN_OPTIONS": INTEL_TSAN_OPTIONS,
}


class IntelAdapters(Sandbox):
    def test_opencl_runs_and_level_zero_is_accounted_for(self) -> None:
        listing = self.list("1234", UR_ADAPTERS_SEARCH_PATH=ONEAPI / "lib", **INTEL_DRIVER)
        (opencl,) = (adapter for adapter in listing.adapters if adapter["backend"] == OPENCL)
        self.assertEqual(opencl["path"], str(INTEL_OPENCL.resolve()))
        self.assertEqual(set(opencl["devices"]), {1234})
        for name in ("level_zero", "level_zero_v2"):
            for report in (report for report in listing.reports if report["name"] == name):
                self.assertNotIn("ABI", report["reason"])
        self.assertLessEqual(len(listing.adapters), 2)

    def test_libsycl_finds_the_loaded_adapter_by_name(self) -> None:
        self.place("system", "opencl", "cuda")
        listing = self.list(UR_ADAPTERS_FORCE_LOAD=INTEL_OPENCL, **INTEL_DRIVER)
        self.assertEqual(listing.opencl_by_name, str(INTEL_OPENCL))


class IntelLoader(Sandbox):
    def test_host_adapter_runs_beside_intels(self) -> None:
        self.place("added", "native_cpu", BUILD / "libur_adapter_native_cpu.so.0")
        listing = self.list(
            "1234",
            LD_LIBRARY_PATH=ONEAPI / "lib",
            UR_ADAPTERS_SEARCH_PATH=self.root / "added",
            **INTEL_DRIVER,
        )
        self.assertEqual(listing.reports, [], "this was not Intel's loader")
        results = {adapter["backend"]: set(adapter["devices"]) for adapter in listing.adapters}
        self.assertEqual((results[NATIVE_CPU], results[OPENCL]), ({1234}, {1234}))


if __name__ == "__main__":
    unittest.main()
