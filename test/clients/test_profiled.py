"""Traces profiled.cpp, a SYCL program, on Intel's CPU runtime."""

import re
import unittest
from pathlib import Path

from client_test import INTELS_ADAPTER, YOKES_ADAPTER, run_alone
from compare_timeline import compare
from oneapi import ONEAPI, RELEASE, client
from support import YOKE, CommandTest, Result

PROGRAM = client("profiled")


class YokesAdapter(CommandTest):
    adapter = YOKES_ADAPTER

    def yoke_run(self, *arguments: str | Path, **variables: str | Path) -> Result:
        variables["UR_ADAPTERS_FORCE_LOAD"] = self.adapter
        result = run_alone(YOKE, "run", *arguments, **variables)
        self.expect(result, 0)
        return result

    def test_timeline_agrees_with_the_programs_own_profiling(self) -> None:
        timeline = self.scratch / "timeline.json"
        output = self.yoke_run(f"--trace=timeline:{timeline}", PROGRAM).stdout
        self.assertTrue(compare(timeline, output))
        slower = re.sub(r"(?<=profile )\d+", lambda start: str(int(start[0]) - 10**8), output)
        self.assertFalse(compare(timeline, slower))

    def test_device_times_without_profiling(self) -> None:
        summary = self.yoke_run("--trace", PROGRAM, "--plain").stderr
        self.assertRegex(summary, r"\n +4 +[1-9][\d. ]+ 128  long_kernel\n")
        self.assertRegex(summary, r"\n +4 [\d. ]+ 67108864 [\d. ]+  copy device to host\n")

    def test_sycl_ur_trace(self) -> None:
        result = self.yoke_run(PROGRAM, SYCL_UR_TRACE="2")
        self.assertEqual(result.stdout.count(f"   <--- {RELEASE.launch_call}(.hQueue = 0x"), 8)

    @unittest.skipUnless(RELEASE.is_compilers, "the tool comes with the compiler")
    def test_sycl_trace(self) -> None:
        tool = ONEAPI / "bin" / "sycl-trace"
        result = self.yoke_run(tool, "--ur.call", PROGRAM, LD_LIBRARY_PATH=ONEAPI / "lib")
        self.assertEqual(result.stdout.count("[UR] urEnqueueKernelLaunch("), 8)
        self.assertIn("long_kernel", result.stdout)
        self.assertEqual(result.stderr, "")


@unittest.skipIf(RELEASE.has_loader_in_libsycl, "this release has no such file")
class IntelsAdapter(YokesAdapter):
    adapter = INTELS_ADAPTER


unittest.main()
