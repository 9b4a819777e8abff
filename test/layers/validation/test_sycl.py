"""SYCL programs under `yoke run --validate`, on Intel's OpenCL adapter and on Yoke's."""

import re
import shutil
import unittest
from collections.abc import Iterator
from pathlib import Path

from oneapi import ONEAPI, build, client
from support import BUILD, YOKE, CommandTest, Result, run

SOURCE = Path(__file__).with_name("mistakes.cpp")
MISTAKES = BUILD / "test" / "layers" / "validation" / "mistakes_sycl"
BASICS = client("basics")


def on_each_adapter(*command: str | Path, **variables: str | Path) -> Iterator[Result]:
    for folder in (ONEAPI / "lib", BUILD):
        yield run(
            YOKE,
            "run",
            *command,
            OCL_ICD_VENDORS=ONEAPI / "etc" / "OpenCL" / "vendors",
            UR_ADAPTERS_SEARCH_PATH=folder,
            **variables,
        )


def place_of(code: str) -> str:
    lines = SOURCE.read_text().splitlines()
    return f"mistakes.cpp:{next(i for i, line in enumerate(lines, 1) if code in line)})"


class Sycl(CommandTest):
    def test_correct_programs_get_no_report(self) -> None:
        for result in on_each_adapter("--validate", BASICS):
            self.expect(result, 0, "all checks passed")
            self.assertNotIn("VALIDATION", result.stderr)
        for result in on_each_adapter("--validate", MISTAKES):
            self.assertEqual((result.stdout, result.stderr), ("done\n", ""))

    def test_a_renamed_libsycl_is_never_checked_strictly(self) -> None:
        renamed = shutil.copy(ONEAPI / "lib" / "libsycl.so.8", self.scratch / "libother.so")
        full = "UR_LAYER_FULL_VALIDATION"
        for options, switch in (
            (["--validate"], {}),
            ([], {"YOKE_VALIDATE": "1"}),
            ([], {"UR_ENABLE_LAYERS": full}),
            ([], {"LAYER_IN_OWN_CONFIG": full}),
        ):
            variables = switch | {"LD_PRELOAD": renamed, "LD_LIBRARY_PATH": ONEAPI / "lib"}
            for result in on_each_adapter(*options, MISTAKES, **variables):
                self.assertEqual((result.stdout, result.stderr), ("done\n", ""), switch)
            result = next(on_each_adapter(*options, MISTAKES, "wrong", **variables))
            self.expect(result, 0, "have been freed", "this may be harmless")
            self.assertNotIn("[ERROR]", result.stderr)

    def test_a_barrier_across_contexts_is_only_warned_of(self) -> None:
        # libsycl can crash as it cleans up a command that joins contexts. Without that, it leaks.
        on_intel, on_yoke = on_each_adapter(
            "--validate", MISTAKES, "mix_contexts", SYCL_DISABLE_EXECUTION_GRAPH_CLEANUP="1"
        )
        self.expect(on_yoke, 0, "done")
        # Intel's OpenCL adapter fails the barrier itself.
        for result in (on_intel, on_yoke):
            reports = re.findall(r"<VALIDATION>(?!.* leaks at urLoaderTearDown)", result.stderr)
            self.assertEqual(len(reports), 1, result.stderr)
            self.assertRegex(result.stderr, r"(?s)WARNING\]: \w+Barrier.*this may be harmless")

    def test_reports_give_source_lines(self) -> None:
        for result in on_each_adapter("--validate", MISTAKES, "wrong"):
            self.expect(
                result,
                0,
                "400 bytes of device USM that have been freed",
                f"called in capture_freed_pointer ({place_of('single_task')}",
                f"by urUSMFree in capture_freed_pointer ({place_of('free(freed')}",
                "3 x device USM, 3000 bytes in all, made by urUSMDeviceAlloc in "
                f"leak_memory ({place_of('malloc_device(1000')}",
            )


build(SOURCE, MISTAKES)
unittest.main()
