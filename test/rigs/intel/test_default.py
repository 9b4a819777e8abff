"""`yoke run` keeps Intel's adapter. That this runs everything here is also the mock's measure."""

import re
import sys
import unittest
from pathlib import Path

from oneapi import NEWEST, ONEAPI, client
from programs import program
from rig import ADAPTER, DEVICES_ON_A_CARD, MODEL, RigTest, loaded_adapters, run_on_rig
from support import BUILD, YOKE, Result

FIRST, SECOND = (
    (ONEAPI / "lib" / f"libur_adapter_{name}.so.0").resolve()
    for name in ("level_zero", "level_zero_v2")
)
# Intel's second adapter serves from Xe2 on.
INTELS, DECLINING = (SECOND, FIRST) if MODEL in ("bmg", "lnl") else (FIRST, SECOND)
MEMORY = program("memory")

USE_LIBYOKE = f"""
yoke = CDLL('{BUILD / "spaces" / "libyoke.so.0"}')
yoke.yoke_open.restype = c_void_p
places = [yoke.yoke_open(b'level_zero:%d' % index) for index in range(8)]
print('libyoke:', sum(map(bool, places)), flush=True)
"""


class Default(RigTest):
    def yoke_run(self, files: set[Path], *arguments: str | Path, **variables: str) -> Result:
        result = run_on_rig(YOKE, "run", *arguments, UR_LOG_LOADER="info", **variables)
        self.expect(result, 0)
        self.assertEqual(loaded_adapters(result), files)
        return result

    def test_what_runs_without_yoke_runs_under_it(self) -> None:
        commands = [[MEMORY, case] for case in ("copy", "shared", "static-block", "static-buffer")]
        commands += [[client("profiled")], [client("workloads"), "--quick", "loop", "two-kernels"]]
        if MODEL != "dg2":  # Intel's adapter updates no graph there.
            commands.append([client("graphs")])
        if not MODEL.startswith("pvc"):
            commands.append([client("images")])
        for command in commands:
            with self.subTest(command):
                self.expect(run_on_rig(*command), 0)
                self.yoke_run({INTELS}, *command)

    @unittest.skipUnless(MODEL == "pvc_2tile", "it needs tiles")
    def test_both_tiles_as_one_device(self) -> None:
        for command in ([MEMORY, "tiles"], [client("profiled")]):
            self.yoke_run({INTELS}, *command, ZE_FLAT_DEVICE_HIERARCHY="COMPOSITE")

    def test_intels_own_setting_picks_its_other_file(self) -> None:
        choice = "1" if DECLINING == SECOND else "0"
        self.yoke_run({DECLINING}, MEMORY, "copy", UR_LOADER_USE_LEVEL_ZERO_V2=choice)

    def test_a_device_sanitizer_still_runs(self) -> None:
        result = run_on_rig(YOKE, "run", client("sanitized"))
        self.expect(result, 0, "DeviceSanitizer: ASAN", "end of main")

    def test_the_option_picks_yokes(self) -> None:
        self.yoke_run({ADAPTER}, "--level-zero", "yoke", MEMORY, "copy")

    def test_the_layers_are_in_front(self) -> None:
        summary = self.yoke_run({INTELS}, "--trace", client("profiled"), "--plain").stderr
        self.assertRegex(summary, r"\n +4 +[\d. ]+ 128  long_kernel\n")
        result = self.yoke_run({INTELS}, "--validate", client("profiled"), YOKE_VALIDATE_FATAL="1")
        self.assertIn("layer UR_LAYER_FULL_VALIDATION is in front", result.stderr)

    def test_the_newest_release_keeps_its_own_behind_the_layers(self) -> None:
        name = INTELS.name.partition(".so")[0]
        own = (NEWEST.folder / "lib" / f"{name}.so.0").resolve()
        result = self.yoke_run(
            {own}, "--validate", "--trace", client("profiled", NEWEST), "--plain"
        )
        self.assertRegex(result.stderr, r"\n +4 +[\d. ]+ 128  long_kernel\n")
        self.assertIn("layer UR_LAYER_FULL_VALIDATION is in front", result.stderr)
        self.assertNotIn("<VALIDATION>", result.stderr)

    def test_device_and_rank_choose_among_its_devices(self) -> None:
        show = ["sh", "-c", 'echo "[$ONEAPI_DEVICE_SELECTOR]"; exec "$0" copy', MEMORY]
        node = {"YOKE_RIG_DEVICES": "2", "FLUX_TASK_LOCAL_ID": "1"}
        result = self.yoke_run({INTELS}, "--device", "level_zero:1", MEMORY, "copy", **node)
        self.expect(result, 0, "devices in the context: 1")
        # Behind a script, the devices are counted on Yoke's adapter, which logs nothing.
        result = self.yoke_run({INTELS}, "--by-rank", *show, **node)
        self.expect(result, 0, "[level_zero:1]", "devices in the context: 1")

    def test_libsycl_and_libyoke_each_see_every_device_once(self) -> None:
        use_sycl = f"CDLL('{program('plugin', '-shared', '-fPIC', suffix='.so')}').use_sycl()"
        devices = 2 * DEVICES_ON_A_CARD
        for steps in ([use_sycl, USE_LIBYOKE], [USE_LIBYOKE, use_sycl]):
            code = "\n".join(["from ctypes import CDLL, c_void_p", *steps])
            command = ["--show-adapters", sys.executable, "-c", code]
            files = {ADAPTER, INTELS, BUILD / "libur_adapter_native_cpu.so.0"}
            result = self.yoke_run(files, *command, YOKE_RIG_DEVICES="2")
            platforms = re.findall(r"SYCL: (.*) over", result.stdout)
            self.assertEqual(platforms, ["Intel(R) oneAPI Unified Runtime"] * devices)
            libyokes = f"libyoke.so.0 gets level_zero from {ADAPTER}"
            self.expect(result, 0, f"libyoke: {devices}\n", libyokes)

    def test_info_tells_which_one_runs(self) -> None:
        self.expect(run_on_rig(YOKE, "info"), 0, f"ready\n  file: {ADAPTER}\n  note: ")
        self.expect(run_on_rig(YOKE, "info", "--for", MEMORY), 0, f"ready\n  file: {INTELS}\n")


unittest.main()
