"""The layer in front of Intel's adapter, and its text beside that of Intel's loader."""

import re
import unittest

from traces import PROGRAMS, TraceTest

from optional_dependency import INTEL_ASAN_OPTIONS, INTEL_TSAN_OPTIONS, require_folder
from support import run

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")

# Where Intel's printers say less than Yoke's, or print a null pointer as 0.
FULLER_IN_YOKE = re.compile(
    "INVALID_KERNEL_ARGS|UR_DEVICE_INFO_BFLOAT16\\b|UR_PROGRAM_INFO_BINARIES, |USM_PTRS, "
    "|BASE_PTR, |_arg_desc_t\\){|^urPrintMemoryExportAllocExportableMemoryExpParams"
)


class IntelAdapter(TraceTest):
    maxDiff = None
    adapter = {
        "UR_ADAPTERS_FORCE_LOAD": ONEAPI / "lib" / "libur_adapter_opencl.so.0",
        "OCL_ICD_VENDORS": ONEAPI / "etc" / "OpenCL" / "vendors",
        "ASAN_OPTIONS": INTEL_ASAN_OPTIONS,
        "TSAN_OPTIONS": INTEL_TSAN_OPTIONS,
    }

    def test_summary(self) -> None:
        self.check_summary_of_copies()

    def test_timeline(self) -> None:
        self.check_timeline_of_copies()

    def test_the_program_sees_no_difference(self) -> None:
        self.check_no_difference()

    def test_exit_without_teardown(self) -> None:
        self.check_exit_without_teardown()

    def test_lines_are_intels(self) -> None:
        on = {"UR_ENABLE_LAYERS": "UR_LAYER_TRACING", "UR_LOG_TRACING": "level:info;output:stdout"}
        yoke, intel = (
            re.sub(r"0x\w+", "0x", self.client_run("copy", **on, LD_LIBRARY_PATH=folder).stdout)
            for folder in ("", ONEAPI / "lib")
        )
        self.assertIn("<--- urEnqueueUSMFill(", intel)
        self.assertEqual(yoke, intel)

    def test_printers_are_intels(self) -> None:
        yoke, intel = (
            run(PROGRAMS / "print_all", LD_LIBRARY_PATH=folder, **self.adapter).stdout.splitlines()
            for folder in ("", ONEAPI / "lib")
        )
        self.assertGreater(len(intel), 1500)
        for ours, theirs in zip(yoke, intel, strict=True):
            if not FULLER_IN_YOKE.search(ours):
                # Intel's shows only the first of the list.
                self.assertEqual(
                    ours, re.sub(r"(pSyncPointWaitList = \w+) \(0\)", r"\1 {0}", theirs)
                )


if __name__ == "__main__":
    unittest.main()
