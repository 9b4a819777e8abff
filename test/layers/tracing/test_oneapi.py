"""The layer in front of Intel's adapter, and its text beside that of Intel's loader."""

import re
import unittest
from pathlib import Path

from traces import PROGRAMS, TraceTest

from optional_dependency import INTEL_ASAN_OPTIONS, INTEL_TSAN_OPTIONS, require_folder
from support import BUILD, run

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
RELEASES = {"2025_3": ONEAPI} | {
    name: require_folder(f"YOKE_TEST_ONEAPI_{name}", f"the runtime of oneAPI {name}")
    for name in ("2026_0", "2026_1_2", "2026_2")
}
LOADER = "libur_loader.so.0"
NAME = re.compile(r"\b(?:urPrint|UR_|ur_)\w+")

# Where Intel's printers say less than Yoke's, or print a null pointer as 0.
FULLER_IN_YOKE = re.compile(
    "INVALID_KERNEL_ARGS|UR_DEVICE_INFO_BFLOAT16\\b|UR_PROGRAM_INFO_BINARIES, |USM_PTRS, "
    "|BASE_PTR, |_arg_desc_t\\){|^urPrintMemoryExportAllocExportableMemoryExpParams"
    "|^urPrintIpcOpenMemHandleExpParams"
)


def names_in(folder: Path) -> set[str]:
    header = re.sub("//.*", "", next(folder.glob("include/**/ur_api.h")).read_text())
    printers = re.findall(rb"urPrint\w+", (folder / "lib" / LOADER).read_bytes())
    return {*NAME.findall(header), *(name.decode() for name in printers)}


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


class EveryRelease(TraceTest):
    maxDiff = None
    sanitizers = {"ASAN_OPTIONS": INTEL_ASAN_OPTIONS, "TSAN_OPTIONS": INTEL_TSAN_OPTIONS}

    def print_all(self, loader: Path, folder: Path, flags: str) -> list[str]:
        later = [] if folder == ONEAPI else ["later"]
        result = run(
            PROGRAMS / "print_all",
            loader,
            flags,
            *later,
            LD_LIBRARY_PATH=folder / "lib",
            UR_ADAPTERS_FORCE_LOAD=self.scratch / "none",
            **self.sanitizers,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.splitlines()

    def compare_printers(self, flags: str) -> set[str]:
        """Compares each line with every release that has its names, and gives the others."""
        compared: set[str] = set()
        printed: set[str] = set()
        for folder in reversed(RELEASES.values()):
            known = names_in(folder)
            yoke, intel = (
                self.print_all(at / LOADER, folder, flags) for at in (BUILD, folder / "lib")
            )
            for ours, theirs in zip(yoke, intel, strict=True):
                printed.add(ours)
                # A later release has given the name a number that this one does not use.
                is_later_number = ours in compared and "unknown enumerator" in theirs
                if is_later_number or not known.issuperset(NAME.findall(ours)):
                    continue
                compared.add(ours)
                if not FULLER_IN_YOKE.search(ours):
                    # Intel's shows only the first of the list.
                    theirs = re.sub(r"(pSyncPointWaitList = \w+) \(0\)", r"\1 {0}", theirs)
                    self.assertEqual(ours, theirs, folder)
        self.assertGreater(len(compared), 1500)
        return printed - compared

    def test_printers_are_intels(self) -> None:
        # No release has both flags of these sets, so they are compared one at a time.
        for flags in ("0x40000001", "0x40000002"):
            self.assertEqual(self.compare_printers(flags), set())
        for line in self.compare_printers("0x40000003"):
            self.assertRegex(line, r"(MIGRATION_FLAG_DEFAULT|PHYSICAL_MEM_FLAG_TBD) \| UR_")

    def test_subscribers_get_only_what_they_can_read(self) -> None:
        first = "urEnqueueKernelLaunch .numPropsInLaunchPropList = 0"
        later = "urEnqueueKernelLaunch .clusterDim = {2, 1, 1}"
        carrying = ["urEnqueueKernelLaunchWithArgsExp .numArgs = " + count for count in "51"]
        stacks = "urDeviceGetInfo UR_DEVICE_INFO_XE_STACK_COUNT"
        groups = "urDeviceGetInfo UR_DEVICE_INFO_MAX_WORK_GROUPS"
        for name, expected in {
            "2025_3": [first, *["urDeviceGetInfo unknown enumerator"] * 2],
            "2026_0": [later, *carrying, "urDeviceGetInfo unknown enumerator"],
            "2026_1_2": [later, *carrying, stacks],
            "2026_2": [*carrying, stacks, groups],
        }.items():
            folder = RELEASES[name] / "lib"
            result = run(
                PROGRAMS / "odd_adapter",
                "blur",
                "forms",
                UR_ENABLE_LAYERS="UR_LAYER_TRACING",
                XPTI_TRACE_ENABLE="1",
                XPTI_FRAMEWORK_DISPATCHER="libxptifw.so",
                XPTI_SUBSCRIBERS="libsycl_ur_trace_collector.so",
                SYCL_TRACE_UR_ENABLE="1",
                SYCL_TRACE_PRINT_FORMAT="compact",
                LD_LIBRARY_PATH=folder,
                **self.sanitizers,
            )
            self.expect(result, 0, "[UR] urKernelCreate(")
            calls = re.findall(r"\[UR\] (urEnqueue\w+|urDeviceGetInfo)\(\n(.*)", result.stdout)
            self.assertEqual(len(calls), len(expected), result.stdout)
            for (function, arguments), wanted in zip(calls, expected, strict=True):
                self.assertEqual(function, wanted.split()[0], name)
                self.assertIn(wanted.split(maxsplit=1)[1], arguments, name)


if __name__ == "__main__":
    unittest.main()
