"""Under `yoke run`, a program keeps its own oneAPI's Level Zero adapter, and libyoke has Yoke's."""

import json
import re
import shutil
import sys
import unittest
from pathlib import Path

from support import BUILD, FIXTURES, LOADER, SOURCE, YOKE, CommandTest, Result, run

OWN = BUILD / "libur_adapter_level_zero.so.0"
LIBYOKE = BUILD / "spaces" / "libyoke.so.0"
LISTER = [FIXTURES / "list_level_zero.c", f"-I{SOURCE / 'include'}", f"-I{BUILD / 'scripts'}"]


class Choice(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.oneapi = self.other_oneapi()
        self.libsycl = self.oneapi / "libsycl.so.8"
        self.linking = [str(LOADER), f"-Wl,--disable-new-dtags,-rpath,{self.oneapi}"]
        library = ["-shared", "-fPIC", f"-Wl,-soname,{self.libsycl.name}"]
        self.compile(*library, *LISTER, *self.linking, "-o", self.libsycl)
        self.program = self.scratch / "program"

        call = self.scratch / "call.c"
        call.write_text("int list_level_zero(void); int main(void) { return list_level_zero(); }")
        self.compile(call, self.libsycl, *self.linking, "-o", self.program)
        self.first = self.place("level_zero", "level_zero")

    def place(self, name: str, fake: str) -> Path:
        source = BUILD / "test" / "loader" / f"fake_{fake}.so"
        return Path(shutil.copy(source, self.oneapi / f"libur_adapter_{name}.so.0"))

    def yoke_run(self, *arguments: str | Path, **variables: str | Path) -> Result:
        result = run(YOKE, "run", *arguments, ONEAPI_DEVICE_SELECTOR="level_zero:*", **variables)
        self.expect(result, 0)
        return result

    def expect_adapter(self, file: Path, *options: str | Path, **variables: str | Path) -> None:
        self.assertEqual(self.yoke_run(*options, self.program, **variables).stdout, f"{file}\n")

    def test_oneapis_is_kept_and_yokes_is_not_loaded(self) -> None:
        self.expect_adapter(self.first)
        self.expect_adapter(self.first, "--validate", "--trace")
        log = self.yoke_run(self.program, UR_LOG_LOADER="debug").stderr
        self.assertNotIn(str(OWN), log)

    def test_the_second_file_serves_when_the_first_declines(self) -> None:
        self.place("level_zero", "declines")
        self.expect_adapter(self.place("level_zero_v2", "level_zero"))

    def test_yokes_serves_where_there_is_no_other(self) -> None:
        self.place("level_zero", "declines")
        self.place("level_zero_v2", "declines")
        self.expect_adapter(OWN)
        self.first.write_text("not a library")
        self.expect_adapter(OWN)
        self.first.unlink()
        self.expect_adapter(OWN)

    def test_only_level_zero_is_kept(self) -> None:
        self.place("cuda", "cuda")
        shown = run(YOKE, "run", "--show-adapters", self.program).stderr
        self.assertIn(f"yoke: libsycl.so.8 gets level_zero from {self.first}\n", shown)
        self.assertIn(f"yoke: libsycl.so.8 gets cuda from {BUILD}/", shown)

    def test_the_option_and_the_setting(self) -> None:
        self.expect_adapter(OWN, "--level-zero", "yoke")
        self.expect_adapter(OWN, YOKE_LEVEL_ZERO_ADAPTER=" Yoke ")
        self.expect_adapter(self.first, "--level-zero=oneAPI", YOKE_LEVEL_ZERO_ADAPTER="yoke")
        self.expect_adapter(self.first, "--level-zero=intel")
        self.expect_adapter(OWN, UR_ADAPTERS_SEARCH_PATH=BUILD)
        self.expect_adapter(OWN, UR_ADAPTERS_FORCE_LOAD=OWN)
        third = shutil.copy(self.first, self.scratch)
        self.expect_adapter(Path(third), "--level-zero", self.scratch)
        result = self.yoke_run(self.program, YOKE_LEVEL_ZERO_ADAPTER="yokes")
        self.expect(result, 0, str(self.first), 'YOKE_LEVEL_ZERO_ADAPTER: "yokes" is not oneapi')

    def test_behind_a_script_and_on_the_bare_api(self) -> None:
        self.expect_adapter(self.first, self.script('#!/bin/sh\nexec "$@"'))
        self.compile("-DPROGRAM", *LISTER, *self.linking, "-o", self.program)
        self.expect_adapter(self.first)

    def test_each_client_in_one_process_has_its_own_whichever_comes_first(self) -> None:
        calls = [f"CDLL('{self.libsycl}').list_level_zero()", f"CDLL('{LIBYOKE}').yoke_open(None)"]
        for order in (calls, calls[::-1]):
            code = "; ".join(["from ctypes import CDLL", *order])
            result = self.yoke_run("--show-adapters", "--validate", sys.executable, "-c", code)
            self.assertEqual(result.stdout, f"{self.first}\n")
            shown = re.findall(r"yoke: (\S+) gets level_zero from (.*)", result.stderr)
            expected = [(self.libsycl.name, str(self.first)), (LIBYOKE.name, str(OWN))]
            self.assertEqual(sorted(shown), expected)

    def test_libyoke_has_yokes_with_oneapi_on_the_library_path(self) -> None:
        code = f"from ctypes import CDLL; CDLL('{LIBYOKE}').yoke_open(None)"
        command = ["--show-adapters", sys.executable, "-c", code]
        result = self.yoke_run(*command, LD_LIBRARY_PATH=self.oneapi)
        files = {"level_zero": OWN, "native_cpu": BUILD / "libur_adapter_native_cpu.so.0"}
        lines = [f"yoke: {LIBYOKE.name} gets {name} from {file}" for name, file in files.items()]
        self.assertEqual(result.stderr.splitlines(), lines)

    def test_device_is_looked_for_on_the_programs_adapter(self) -> None:
        # Only the fake has a third device.
        self.expect_adapter(self.first, "--device", "level_zero:2")
        refused = run(YOKE, "run", "--level-zero=yoke", "--device=level_zero:2", self.program)
        self.expect(refused, 125, "no device matches")

    def test_info_tells_for_a_program(self) -> None:
        for variables, file in [({}, self.first), ({"YOKE_LEVEL_ZERO_ADAPTER": "yoke"}, OWN)]:
            command = [YOKE, "info", "--json", "--for", self.program]
            report = json.loads(run(*command, **variables).stdout)
            files = [entry["file"] for entry in report["adapters"] if entry["name"] == "level_zero"]
            self.assertEqual((Path(report["program_oneapi"]), files), (self.oneapi, [str(file)]))
        self.expect(run(YOKE, "info", "--for", YOKE), 0, "oneAPI: none at its start", str(OWN))


unittest.main()
